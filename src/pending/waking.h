/*
 * Waking the threads that sleep on a CQ, for a completion that the provider will not announce: one
 * that lfi made up, or that another thread has fetched.
 */
#ifndef LFI_PENDING_WAKING_H
#define LFI_PENDING_WAKING_H

#include "pending/state.h"

/*
 * For a rule that is about to alter a completion of @cq. False if it must not: a thread sleeps
 * there, and the provider has no fi_cq_signal(). Later waits are then cut short, so it will not
 * happen again.
 */
bool waking_prepare(struct cq_state *cq);

/* Calls fi_cq_signal(), if the CQ can be waited on. */
void waking_signal(struct cq_state *cq);
/* The same, but only if a thread is known to sleep. */
void waking_signal_sleepers(struct cq_state *cq);

static inline bool waking_is_impossible(const struct cq_state *cq)
{
	return ORDERED_LOAD(&cq->signal_support) == SIGNAL_FAILS;
}

/* The handlers of fi_cq_signal() and fi_trywait(). */
int64_t waking_cq_signal(struct call *call);
int64_t waking_trywait(struct call *call);

#endif
