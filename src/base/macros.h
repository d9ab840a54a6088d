/* Small macros that every folder uses. */
#ifndef LFI_BASE_MACROS_H
#define LFI_BASE_MACROS_H

#include <errno.h>
#include <stdint.h>

/* An empty array may be NULL, to which C lets nothing be added. */
#define ARRAY_END(array, count) ((count) ? (array) + (count) : (array))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (UINT64_C(1) << (n))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

/* One word, shared with other threads or processes, that orders no other memory. */
#define RELAXED_LOAD(pointer) __atomic_load_n(pointer, __ATOMIC_RELAXED)
#define RELAXED_STORE(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELAXED)
#define RELAXED_ADD(pointer, value) __atomic_fetch_add(pointer, value, __ATOMIC_RELAXED)
/* One word that hands what was written before it to another thread. */
#define ACQUIRE(pointer) __atomic_load_n(pointer, __ATOMIC_ACQUIRE)
#define RELEASE(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELEASE)

/* For two threads that each write one word and then read the other's: one of them sees both. */
#define ORDERED_LOAD(pointer) __atomic_load_n(pointer, __ATOMIC_SEQ_CST)
#define ORDERED_STORE(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_SEQ_CST)
#define ORDERED_ADD(pointer, value) __atomic_fetch_add(pointer, value, __ATOMIC_SEQ_CST)

static inline void raise_to(uint64_t *maximum, uint64_t value)
{
	uint64_t seen = RELAXED_LOAD(maximum);

	while (value > seen && !__atomic_compare_exchange_n(maximum, &seen, value, 1,
							    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		continue;
}

/* The library is loaded at start, so its thread variables need no __tls_get_addr(). */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

static inline void restore_errno(const int *saved)
{
	errno = *saved;
}

/* errno gets its present value back when the block is left. */
#define KEEP_ERRNO() const int kept_errno __attribute__((cleanup(restore_errno), unused)) = errno

/* As env(1) has it: lfi itself failed, not the program. */
#define EXIT_LFI_FAILED 125

#endif
