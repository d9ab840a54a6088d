/* The posts that a fault must spare, lest it strand an earlier post or a waiting thread. */
#ifndef LFI_INTERCEPT_SPARING_H
#define LFI_INTERCEPT_SPARING_H

#include "intercept/plans.h"

/* Whether a rule that fires must leave this call alone, and fire on the next. It says so once. */
bool sparing_is_needed(const struct live_rule *live, const struct call *call);

/*
 * For a post that goes to the provider. FI_MORE promises another, so this clears it if a rule may
 * withhold that one.
 */
void sparing_follow_batch(struct call *call, const struct plan *plan);

#endif
