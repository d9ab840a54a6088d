/* Under `record`, keeps each wait with its stack, and not only their sum. */
#ifndef LFI_ACTIONS_PROFILE_SPANS_H
#define LFI_ACTIONS_PROFILE_SPANS_H

#include "actions/profile/state.h"

/* The thread has waited from @from to @to, and is in a call of @op. It needs the ring of waits. */
void spans_add(struct waiter *waiter, enum op op, uint64_t from, uint64_t to);

#endif
