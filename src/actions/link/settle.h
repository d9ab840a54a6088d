/* What becomes of kept transmits when something that they need goes away. */
#ifndef LFI_ACTIONS_LINK_SETTLE_H
#define LFI_ACTIONS_LINK_SETTLE_H

#include <signal.h>

#include "ops/call.h"

/* The caller holds LOCK_LINK once, and these let go of it while they wait. */

/* Before any call that is no post. */
void settle_before(const struct call *call);
/* Frees the copies that the endpoint may have used up to its close. */
void settle_after_close(void);
void settle_at_exit(void);

/* For fi_cancel(). False if no kept transmit has that context. */
bool settle_cancel(const struct call *call);

/*
 * Sleeps without the lock until the pump has work, for @most_ns at most, and with the signal @mask
 * unless that is NULL. False if a signal handler has run.
 */
bool settle_pause(uint64_t most_ns, const sigset_t *mask);

#endif
