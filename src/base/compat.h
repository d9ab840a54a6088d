/* All that differs between C libraries and compilers, from glibc 2.28 and gcc 8 on. */
#ifndef LFI_BASE_COMPAT_H
#define LFI_BASE_COMPAT_H

#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 30)
#define gettid() ((pid_t)syscall(SYS_gettid))
#endif

#if !__GLIBC_PREREQ(2, 32)
/* No header declares it. Later versions still export it, for programs that were built this way. */
extern const char *const sys_sigabbrev[NSIG];

static inline const char *sigabbrev_np(int number)
{
	return number > 0 && number < NSIG ? sys_sigabbrev[number] : NULL;
}
#endif

#if defined(__clang__) ? __clang_major__ >= 11 : __GNUC__ >= 9
#define with_probability(condition, share) __builtin_expect_with_probability(condition, 1, share)
#else
#define with_probability(condition, share) (condition)
#endif

/* For an array of char that needs no NUL at its end. */
#if __has_attribute(nonstring)
#define NONSTRING __attribute__((nonstring))
#else
#define NONSTRING
#endif

#endif
