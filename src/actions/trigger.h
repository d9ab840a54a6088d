/*
 * Decides whether a rule fires on a call.
 *
 * Each call that passes the rule's filters takes a numbered ticket, and the number alone decides.
 * A call that ends in -FI_EAGAIN hands its ticket back for the next one. No number is given out
 * twice, so `when=N` fires once however threads interleave. Tickets that will not fire are issued
 * in batches, which leaves a call nothing to compute.
 */
#ifndef LFI_ACTIONS_TRIGGER_H
#define LFI_ACTIONS_TRIGGER_H

#include "actions/call.h"

enum ticket {
	TICKET_NONE, /* a filter or the window kept the call out */
	TICKET_QUIET,
	TICKET_FIRING,
	TICKET_FIRING_AGAIN, /* one that was handed back */
};

static inline bool ticket_fires(enum ticket ticket)
{
	return ticket >= TICKET_FIRING;
}

enum ticket trigger_take(struct live_rule *live, const struct call *call);
void trigger_hand_back(const struct live_rule *live, enum ticket ticket);

static ALWAYS_INLINE bool trigger_take_spare(uint64_t *spares)
{
	uint64_t count = RELAXED_LOAD(spares);

	while (likely(count)) {
		if (likely(__atomic_compare_exchange_n(spares, &count, count - 1, true,
						       __ATOMIC_RELAXED, __ATOMIC_RELAXED)))
			return true;
	}
	return false;
}

#endif
