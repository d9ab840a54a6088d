/* Runs the rules for one call: the part of the general shim that is the same for every op. */
#ifndef LFI_INTERCEPT_DISPATCH_H
#define LFI_INTERCEPT_DISPATCH_H

#include "ops/call.h"

void dispatch_init(void);

/*
 * Returns what the program gets. @function is the provider's. @object is NULL if lfi does not track
 * it. For an exported function, or one of the C library's, it stands in for one.
 */
int64_t dispatch(enum op op, union arguments *arguments, struct object *object, void *function,
		 const void *caller);

#endif
