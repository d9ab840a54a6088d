/* What lfi does at the calls of the `mem` family, once the loader has redirected them. */
#ifndef LFI_INTERCEPT_MEMORY_MEMORY_H
#define LFI_INTERCEPT_MEMORY_MEMORY_H

#include "ops/arguments.h"

/*
 * Compiles the rules and the consumers of this moment, since a call may come from an allocator and
 * cannot. Returns the ops that must be redirected.
 */
struct op_mask memory_prepare(void);

/* Makes the call. @next is the C library's function, or another patcher's. */
int64_t memory_call(enum op op, union arguments *arguments, void *next, const void *caller);

#endif
