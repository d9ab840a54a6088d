#include "fabric/completions/waking.h"

#include "actions/thread.h"

void waking_signal(struct queue *queue)
{
	KEEP_ERRNO();
	struct fid_cq *cq = (struct fid_cq *)queue->object->fid;

	ORDERED_STORE(&queue->is_altered, true);
	if (!queue->can_wait || waking_is_impossible(queue))
		return;
	ORDERED_STORE(&queue->signal_support,
		      cq->ops->signal && !REAL(cq_signal, cq)(cq) ? SIGNAL_WORKS : SIGNAL_FAILS);
}

void waking_signal_sleepers(struct queue *queue)
{
	if (ORDERED_LOAD(&queue->sleepers) ||
	    (ORDERED_LOAD(&queue->poller) &&
	     __atomic_exchange_n(&queue->poller, NULL, __ATOMIC_RELAXED)))
		waking_signal(queue);
}

bool waking_prepare(struct queue *queue)
{
	const void *poller;

	if (RELAXED_LOAD(&queue->signal_support) == SIGNAL_UNTRIED)
		waking_signal(queue);
	if (likely(!waking_is_impossible(queue)))
		return true;
	poller = ORDERED_LOAD(&queue->poller);
	return !ORDERED_LOAD(&queue->sleepers) && (!poller || poller == &here);
}
