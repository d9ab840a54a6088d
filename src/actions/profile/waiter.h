/*
 * Tells from one thread's calls when it waits, and samples where. The inline part is the whole cost
 * of a call where nothing waits.
 */
#ifndef LFI_ACTIONS_PROFILE_WAITER_H
#define LFI_ACTIONS_PROFILE_WAITER_H

#include "actions/profile/state.h"
#include "runtime/thread.h"

extern struct thread_area waiter_area;

static ALWAYS_INLINE struct waiter *waiter_of(struct thread *thread)
{
	return thread_area_of(thread, &waiter_area);
}

/* For a call that gained something, before quick_until_ns. */
static ALWAYS_INLINE void waiter_pass(struct waiter *waiter, uint32_t traits)
{
	waiter->chunk->called_ns = waiter->chunk->progressed_ns = waiter->call.started_ns;
	waiter->has_found = !(traits & (OP_POST | OP_COLLECTIVE));
	if (traits & (OP_POST | OP_COLLECTIVE) & ~OP_RECV) {
		waiter->bucket->messages++;
		waiter->bucket->bytes += waiter->call.bytes;
	}
}

/* False without memory. */
bool waiter_start(struct waiter *waiter);

/* For any call of @op that has returned. */
void waiter_note(struct waiter *waiter, enum op op, enum gain gain);

/* It has yielded since @started_ns, and its latest gain was a poll's. */
void waiter_note_yield(struct waiter *waiter, uint64_t started_ns);

/* The thread has made a call that is neither a post nor a poll. */
void waiter_leave(struct waiter *waiter);

/* The thread is about to sleep in @op, which @caller has called, or to sleep after it. */
void waiter_block(struct waiter *waiter, enum op op, const void *caller);

#endif
