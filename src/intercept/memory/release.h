/* Works out which pages a call gives up, and tells the consumers and the tracked regions. */
#ifndef LFI_INTERCEPT_MEMORY_RELEASE_H
#define LFI_INTERCEPT_MEMORY_RELEASE_H

#include "objects/object.h"
#include "ops/call.h"

/* The rules and the consumers of one moment. An older one stays, since a thread may be using it. */
struct memory_setup {
	const struct memory_setup *older;
	uint32_t listeners; /* the consumers whose on_mem_release runs */
	struct op_mask tracked;
	struct object stand_in; /* what the calls have as their object */
};

/* The handler of every op of the family. */
int64_t release_memory(struct call *call);

#endif
