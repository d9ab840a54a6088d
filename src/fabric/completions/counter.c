#include "fabric/completions/counter.h"

#include "fabric/completions/queue.h"
#include "fabric/completions/timeout.h"

#define MAX_FEEDERS 8

void counter_add_success(struct counter *counter)
{
	KEEP_ERRNO();
	struct fid_cntr *cntr = counter ? (struct fid_cntr *)counter->object->fid : NULL;

	if (cntr)
		REAL(cntr_add, cntr)(cntr, 1);
}

void counter_add_error(struct counter *counter)
{
	KEEP_ERRNO();
	struct fid_cntr *cntr = counter ? (struct fid_cntr *)counter->object->fid : NULL;

	if (!cntr || !FI_CHECK_OP(cntr->ops, struct fi_ops_cntr, adderr))
		return;
	RELAXED_STORE(&counter->has_unseen_error, true);
	REAL(cntr_adderr, cntr)(cntr, 1);
}

/* The queues on which a counter's doomed receives will complete. */
struct feeders {
	const struct counter *counter;
	struct queue *queues[MAX_FEEDERS];
	size_t count;
};

static void note_feeder(struct entry *entry, void *data)
{
	struct feeders *feeders = data;

	if (entry->counter != feeders->counter || entry->fate.kind != FATE_FAILS || !entry->queue)
		return;
	for (size_t i = 0; i < feeders->count; i++) {
		if (feeders->queues[i] == entry->queue)
			return;
	}
	if (feeders->count < MAX_FEEDERS)
		feeders->queues[feeders->count++] = entry->queue;
}

/* A program that watches only the counter never reads the queue where the failure shows. */
static void look_for_failures(struct counter *counter)
{
	struct feeders feeders = { .counter = counter };
	const struct read_style style = { 0 };

	if (!RELAXED_LOAD(&counter->doomed))
		return;
	ledger_lock(counter->ledger);
	ledger_each(counter->ledger, note_feeder, &feeders);
	ledger_unlock(counter->ledger);
	for (size_t i = 0; i < feeders.count; i++)
		queue_fetch(feeders.queues[i], &style, 0);
}

static struct counter *counter_of(const struct fid_cntr *cntr)
{
	return object_of(cntr)->completions;
}

uint64_t counter_read(struct fid_cntr *cntr)
{
	struct counter *counter = counter_of(cntr);
	uint64_t hidden, value;

	do {
		hidden = RELAXED_LOAD(&counter->hidden);
		value = REAL(cntr_read, cntr)(cntr);
		look_for_failures(counter);
	} while (hidden != RELAXED_LOAD(&counter->hidden));
	return value > hidden ? value - hidden : 0;
}

uint64_t counter_readerr(struct fid_cntr *cntr)
{
	look_for_failures(counter_of(cntr));
	RELAXED_STORE(&counter_of(cntr)->has_unseen_error, false);
	return REAL(cntr_readerr, cntr)(cntr);
}

int counter_set(struct fid_cntr *cntr, uint64_t value)
{
	int result;

	look_for_failures(counter_of(cntr));
	result = REAL(cntr_set, cntr)(cntr, value);
	if (!result)
		RELAXED_STORE(&counter_of(cntr)->hidden, 0);
	return result;
}

int counter_seterr(struct fid_cntr *cntr, uint64_t value)
{
	counter_readerr(cntr);
	return REAL(cntr_seterr, cntr)(cntr, value);
}

/* A provider's wait notices only the errors that come while it runs, and lfi's come before. */
int counter_wait(struct fid_cntr *cntr, uint64_t threshold, int timeout)
{
	struct counter *counter = counter_of(cntr);
	const uint64_t deadline_ns = timeout_deadline(timeout);
	int result = 0;

	while (counter_read(cntr) < threshold) {
		int left = timeout_left(deadline_ns, clock_monotonic());

		if (__atomic_exchange_n(&counter->has_unseen_error, false, __ATOMIC_RELAXED))
			return -FI_EAVAIL;
		if (result && (result != -FI_ETIMEDOUT || !left))
			return result;
		if (left && RELAXED_LOAD(&counter->doomed))
			left = 1;
		result = REAL(cntr_wait, cntr)(cntr, threshold + RELAXED_LOAD(&counter->hidden),
					       left);
	}
	return 0;
}
