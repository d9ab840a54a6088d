/*
 * A wall clock that is cheap enough to read twice per call. Between readings of the system's
 * clock, a millisecond apart, each thread goes by the processor's own counter.
 */
#ifndef LFI_RUNTIME_STOPWATCH_H
#define LFI_RUNTIME_STOPWATCH_H

#include "base/arch.h"
#include "base/macros.h"

struct stopwatch {
	uint64_t ticks, ns; /* at the last reading */
	uint64_t window;    /* in ticks; 0 while their rate is unknown or not to be trusted */
	uint64_t scale;	    /* nanoseconds per 2^32 ticks */
	uint64_t base_ticks, base_ns; /* an earlier reading, which gives the rate */
};

uint64_t stopwatch_set(struct stopwatch *watch);

/* It may go back by some tens of nanoseconds, or further when the system's time is set. */
static ALWAYS_INLINE uint64_t stopwatch_read(struct stopwatch *watch)
{
	const uint64_t passed = arch_ticks() - watch->ticks;

	return likely(passed < watch->window) ? watch->ns + (passed * watch->scale >> 32)
					      : stopwatch_set(watch);
}

/* A value that arch_ticks() reaches within STOPWATCH_SOON_NS; 0 if the counter is not trusted. */
#define STOPWATCH_SOON_NS UINT64_C(10000000)
uint64_t stopwatch_ticks_soon(void);

static inline uint64_t ns_between(uint64_t start, uint64_t end)
{
	return end > start ? end - start : 0;
}

#endif
