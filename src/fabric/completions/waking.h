/*
 * Waking the threads that sleep on a CQ, for a completion that the provider will not announce: one
 * that lfi made up, or that another thread has fetched.
 */
#ifndef LFI_FABRIC_COMPLETIONS_WAKING_H
#define LFI_FABRIC_COMPLETIONS_WAKING_H

#include "fabric/completions/objects.h"

/*
 * For a rule that is about to alter a completion of @queue. False if it must not: a thread sleeps
 * there, and the provider has no fi_cq_signal(). Later waits are then cut short, so it will not
 * happen again.
 */
bool waking_prepare(struct queue *queue);

/* Calls fi_cq_signal(), if the CQ can be waited on. */
void waking_signal(struct queue *queue);
/* The same, but only if a thread is known to sleep. */
void waking_signal_sleepers(struct queue *queue);

static inline bool waking_is_impossible(const struct queue *queue)
{
	return ORDERED_LOAD(&queue->signal_support) == SIGNAL_FAILS;
}

#endif
