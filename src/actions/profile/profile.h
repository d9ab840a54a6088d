/* The `profile` action. */
#ifndef LFI_ACTIONS_PROFILE_PROFILE_H
#define LFI_ACTIONS_PROFILE_PROFILE_H

#include "actions/profile/waiter.h"

/* For a post or a poll that is in waiter->call, and that waiter_pass() will not do for. */
void profile_note(struct waiter *waiter, enum op op, int64_t result, uint64_t post_flags);

/* Stands for sched_yield(), which is @next. */
int profile_yield(int (*next)(void));

/* Whether a post, or a CQ read that does not block, has gained something. */
static ALWAYS_INLINE bool profile_is_gain(uint32_t traits, int64_t result, uint64_t post_flags)
{
	if (traits & (OP_POST | OP_COLLECTIVE))
		return result >= 0 && !(post_flags & FI_PEEK);
	return (traits & OP_CQ_READ) && result > 0;
}

#endif
