#include "pending/waking.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "pending/timeout.h"

void waking_signal(struct cq_state *cq)
{
	KEEP_ERRNO();
	struct fid_cq *fid = (struct fid_cq *)cq->object->fid;

	ORDERED_STORE(&cq->is_altered, true);
	if (!cq->can_wait || waking_is_impossible(cq))
		return;
	ORDERED_STORE(&cq->signal_support,
		      fid->ops->signal && !REAL(cq_signal, fid)(fid) ? SIGNAL_WORKS : SIGNAL_FAILS);
}

void waking_signal_sleepers(struct cq_state *cq)
{
	if (ORDERED_LOAD(&cq->sleepers) ||
	    (ORDERED_LOAD(&cq->poller) && __atomic_exchange_n(&cq->poller, NULL, __ATOMIC_RELAXED)))
		waking_signal(cq);
}

/* Until those who sleep without a limit have come round, since a signal can be lost. */
static void signal_first_time(struct cq_state *cq)
{
	KEEP_ERRNO();
	const uint64_t deadline_ns = timeout_deadline(LOST_SIGNAL_WAIT_MS);

	waking_signal(cq);
	while (ORDERED_LOAD(&cq->early_sleepers) &&
	       ORDERED_LOAD(&cq->signal_support) == SIGNAL_WORKS &&
	       clock_monotonic() < deadline_ns) {
		/* Unlike nanosleep(), this is no cancellation point. */
		syscall(SYS_nanosleep, &(struct timespec){ .tv_nsec = NS_PER_MS }, NULL);
		if (ORDERED_LOAD(&cq->early_sleepers))
			waking_signal(cq);
	}
}

bool waking_prepare(struct cq_state *cq)
{
	const void *poller;

	if (RELAXED_LOAD(&cq->signal_support) == SIGNAL_UNTRIED)
		signal_first_time(cq);
	if (likely(!waking_is_impossible(cq)))
		return true;
	poller = ORDERED_LOAD(&cq->poller);
	return !ORDERED_LOAD(&cq->sleepers) && (!poller || poller == &here);
}

int64_t waking_cq_signal(struct call *call)
{
	RELEASE(&call->object->cq->signalled, true);
	return call_provider(call);
}

static bool allows_sleep(struct cq_state *cq)
{
	ORDERED_STORE(&cq->poller, &here);
	if (!ORDERED_LOAD(&cq->held_count) && !waking_is_impossible(cq))
		return true;
	ORDERED_STORE(&cq->poller, NULL);
	return false;
}

/* The provider is asked first, because its answer clears the signal that lfi may have raised. */
int64_t waking_trywait(struct call *call)
{
	const struct setup_trywait_arguments *wait = &call->arguments->setup_trywait;
	const int64_t result = call_provider(call);

	for (int i = 0; !result && i < wait->count; i++) {
		const struct object *object = object_find(wait->fids[i]);

		if (object && object->cq && !allows_sleep(object->cq))
			return -FI_EAGAIN;
	}
	return result;
}
