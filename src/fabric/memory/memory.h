/* What lfi does at the calls of the `mem` family, once the loader has redirected them. */
#ifndef LFI_FABRIC_MEMORY_MEMORY_H
#define LFI_FABRIC_MEMORY_MEMORY_H

#include "fabric/dispatch.h"
#include "fabric/memory/release.h"

/*
 * Compiles the rules and the consumers of this moment, since a call may come from an allocator and
 * cannot. Returns the ops that must be redirected.
 */
struct op_mask memory_prepare(void);

struct memory_frame {
	struct memory_call call;
	struct export outer;
	bool has_begun;
};

/* Returns the function to call in place of @next. memory_end() follows. */
void *memory_begin(struct memory_frame *frame, enum op op, void *next, const void *caller);
void memory_end(const struct memory_frame *frame);

#endif
