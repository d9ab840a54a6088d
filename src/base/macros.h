/* Small macros that every folder uses. */
#ifndef LFI_BASE_MACROS_H
#define LFI_BASE_MACROS_H

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (UINT64_C(1) << (n))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

/* As env(1) has it: lfi itself failed, not the program. */
#define EXIT_LFI_FAILED 125

#endif
