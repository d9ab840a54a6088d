/* Works out which pages a call gives up, and tells the consumers and the tracked regions. */
#ifndef LFI_FABRIC_MEMORY_RELEASE_H
#define LFI_FABRIC_MEMORY_RELEASE_H

#include "ops/rows.h"

/* The call in progress on this thread. */
struct memory_call {
	void *next; /* the C library's function, or another patcher's */
	const void *caller;
	uint32_t listeners; /* the consumers whose on_mem_release runs */
	bool is_tracked;
};

extern THREAD_LOCAL const struct memory_call *this_memory_call;

/* Each stands where a provider's function would, behind the rules and the hooks. */
extern const struct memory_ops releasing_ops;

#endif
