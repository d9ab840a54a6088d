/* The shims for the data path. */
#ifndef LFI_INTERCEPT_SHIMS_FAST_H
#define LFI_INTERCEPT_SHIMS_FAST_H

#include "ops/ops.h"

/* The composed shim has one bit for each gate. */
#define MAX_COMPOSED_GATES 32

enum fast_shim {
	FAST_COUNTING,	     /* only counts */
	FAST_PROFILING,	     /* only counts and profiles */
	FAST_HOOKING,	     /* only calls one consumer */
	FAST_COMPOSED,	     /* checks the plan's gates, calls, and observes */
	FAST_COMPOSED_PLAIN, /* the same, where there is no more to observe than a count */
	FAST_LINKED,	     /* the composed one, as long as no link is busy */
	FAST_SHIM_COUNT
};

/* NULL for an op that is too rare to have one. */
void *shim_fast(enum op op, enum fast_shim kind);

#endif
