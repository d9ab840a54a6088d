/* All that lfi knows about processors: x86-64 and aarch64. */
#ifndef LFI_BASE_ARCH_H
#define LFI_BASE_ARCH_H

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/*
 * ARCH_TRAMPOLINE(name, router, number) defines the function @name, of up to three integer
 * arguments. It calls router(first, second, third, number, return address), and jumps to the
 * function that this returns, with the first four of those. That function so sees the original
 * return address, which C cannot promise.
 *
 * ARCH_STACK_CALL(name) defines name(data, work, top), which calls work(data) on the stack that
 * ends at top.
 *
 * arch_is_lazy_stub() tells whether @code is where a jump slot points until its first call.
 *
 * arch_ticks() reads the counter behind the kernel's clock source ARCH_TICKS_CLOCKSOURCE.
 */
#define ARCH_FUNCTION(name, body) \
	void name(void);          \
	ARCH_CODE(name, body)
#define ARCH_STACK_CALL(name)                                   \
	void name(void *data, void (*work)(void *), void *top); \
	ARCH_CODE(name, ARCH_STACK_CALL_BODY)
#define ARCH_CODE(name, body)                                                                    \
	__asm__(".pushsection .text\n.balign 16\n.globl " #name "\n.hidden " #name "\n"          \
		".type " #name ", %function\n" #name ":\n.cfi_startproc\n" body ".cfi_endproc\n" \
		".size " #name ", . - " #name "\n.popsection")

/* clang-format off */
#if defined(__x86_64__) && defined(__LP64__)

#define ARCH_MACHINE EM_X86_64
#define ARCH_JUMP_SLOT R_X86_64_JUMP_SLOT
#define ARCH_GLOB_DAT R_X86_64_GLOB_DAT
#define ARCH_ABSOLUTE R_X86_64_64
#define ARCH_TICKS_CLOCKSOURCE "tsc"
#define ARCH_LEAST_TICKS_PER_MS 800000

static inline uint64_t arch_ticks(void)
{
	return __builtin_ia32_rdtsc();
}

#define ARCH_TRAMPOLINE(name, router, number)	\
	ARCH_FUNCTION(name,			\
		"endbr64\n"			\
		"sub $24, %rsp\n"		\
		".cfi_adjust_cfa_offset 24\n"	\
		"mov %rdi, (%rsp)\n"		\
		"mov %rsi, 8(%rsp)\n"		\
		"mov %rdx, 16(%rsp)\n"		\
		"mov $" #number ", %ecx\n"	\
		"mov 24(%rsp), %r8\n"		\
		"call " #router "\n"		\
		"mov (%rsp), %rdi\n"		\
		"mov 8(%rsp), %rsi\n"		\
		"mov 16(%rsp), %rdx\n"		\
		"mov $" #number ", %ecx\n"	\
		"add $24, %rsp\n"		\
		".cfi_adjust_cfa_offset -24\n"	\
		"jmp *%rax\n")

#define ARCH_STACK_CALL_BODY			\
	"push %rbp\n"				\
	".cfi_adjust_cfa_offset 8\n"		\
	".cfi_offset %rbp, -16\n"		\
	"mov %rsp, %rbp\n"			\
	".cfi_def_cfa_register %rbp\n"		\
	"mov %rdx, %rsp\n"			\
	"call *%rsi\n"				\
	"leave\n"				\
	".cfi_def_cfa %rsp, 8\n"		\
	"ret\n"

static inline bool arch_is_lazy_stub(const uint8_t *code)
{
	static const uint8_t endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa };
	static const uint8_t push_r11[] = { 0x41, 0x53 }; /* as mold has it */
	const uint8_t push_number = 0x68;

	if (!memcmp(code, endbr64, sizeof(endbr64)))
		code += sizeof(endbr64);
	return *code == push_number || !memcmp(code, push_r11, sizeof(push_r11));
}

#elif defined(__aarch64__) && defined(__LP64__)

#define ARCH_MACHINE EM_AARCH64
#define ARCH_JUMP_SLOT R_AARCH64_JUMP_SLOT
#define ARCH_GLOB_DAT R_AARCH64_GLOB_DAT
#define ARCH_ABSOLUTE R_AARCH64_ABS64
#define ARCH_TICKS_CLOCKSOURCE "arch_sys_counter"
#define ARCH_LEAST_TICKS_PER_MS 1000

static inline uint64_t arch_ticks(void)
{
	uint64_t ticks;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
}

/* "hint 34" is "bti c", a landing pad that also accepts a jump through x16. */
#define ARCH_TRAMPOLINE(name, router, number)	\
	ARCH_FUNCTION(name,			\
		"hint 34\n"			\
		"stp x29, x30, [sp, -48]!\n"	\
		".cfi_def_cfa_offset 48\n"	\
		".cfi_offset x29, -48\n"	\
		".cfi_offset x30, -40\n"	\
		"mov x29, sp\n"			\
		"stp x0, x1, [sp, 16]\n"	\
		"str x2, [sp, 32]\n"		\
		"mov x3, " #number "\n"		\
		"mov x4, x30\n"			\
		"bl " #router "\n"		\
		"mov x16, x0\n"			\
		"ldp x0, x1, [sp, 16]\n"	\
		"ldr x2, [sp, 32]\n"		\
		"mov x3, " #number "\n"		\
		"ldp x29, x30, [sp], 48\n"	\
		".cfi_restore x29\n"		\
		".cfi_restore x30\n"		\
		".cfi_def_cfa_offset 0\n"	\
		"br x16\n")

#define ARCH_STACK_CALL_BODY			\
	"hint 34\n"				\
	"stp x29, x30, [sp, -16]!\n"		\
	"mov x29, sp\n"				\
	".cfi_def_cfa x29, 16\n"		\
	".cfi_offset x29, -16\n"		\
	".cfi_offset x30, -8\n"			\
	"mov sp, x2\n"				\
	"blr x1\n"				\
	"mov sp, x29\n"				\
	"ldp x29, x30, [sp], 16\n"		\
	".cfi_restore x29\n"			\
	".cfi_restore x30\n"			\
	".cfi_def_cfa sp, 0\n"			\
	"ret\n"

static inline bool arch_is_lazy_stub(const uint8_t *code)
{
	static const uint8_t bti_c[] = { 0x5f, 0x24, 0x03, 0xd5 };
	static const uint8_t push_x16_x30[] = { 0xf0, 0x7b, 0xbf, 0xa9 };

	if (!memcmp(code, bti_c, sizeof(bti_c)))
		code += sizeof(bti_c);
	return !memcmp(code, push_x16_x30, sizeof(push_x16_x30));
}

#else
#error "lfi supports x86-64 and aarch64"
#endif
/* clang-format on */

#endif
