/* Posts what is due, on whichever thread comes first. The caller holds LOCK_LINK. */
#ifndef LFI_ACTIONS_LINK_PUMP_H
#define LFI_ACTIONS_LINK_PUMP_H

#include "actions/link/schedule.h"

extern bool pump_has_work;

/* Whether lfi may call a provider of its own accord. It needs no lock. */
static ALWAYS_INLINE bool pump_is_busy(void)
{
	return ACQUIRE(&pump_has_work);
}

void pump_start(void);

/* For a transmit that has just been kept. */
void pump_expect(const struct transmit *transmit, uint64_t now);

void pump_run(void);
/* The same, if there is something to do now, or with @may_linger in a moment. */
void pump_if_due(bool may_linger);
/* When there will be; NEVER for not at all. */
uint64_t pump_next_ns(void);

/* Ends a kept transmit without posting it. The program gets @error, unless it had a success. */
void pump_abandon(struct transmit *transmit, enum fate fate, int32_t error);
/* Ends one that is returning. */
void pump_return(struct transmit *transmit);

#endif
