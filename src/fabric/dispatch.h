/* Runs the rules for one call: the part of a shim that is the same for every op. */
#ifndef LFI_FABRIC_DISPATCH_H
#define LFI_FABRIC_DISPATCH_H

#include "fabric/object.h"

struct frame {
	struct call call; /* call.thread is NULL if the call is not the program's */
	const struct plan *plan;
	uint32_t rules_run;
};

/* A call of an exported function, which has no object of its own. */
struct export
{
	const struct object *stand_in;
	const void *caller;
};

extern THREAD_LOCAL struct export this_export;

/*
 * Takes a frame with call.op and call.values set. Returns the function to call with the op's
 * arguments, or NULL if a rule has answered. @fid is NULL for an exported function.
 */
void *dispatch_begin(struct frame *frame, const void *fid, const void *caller);

/* Takes the result in call.result, and returns what the program gets. */
int64_t dispatch_end(struct frame *frame);

#endif
