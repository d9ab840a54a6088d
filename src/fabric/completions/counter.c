#include "fabric/completions/counter.h"

#include "base/unwind.h"
#include "fabric/completions/reading.h"
#include "fabric/completions/timeout.h"

#define MAX_FEEDERS 8

static struct fid_cntr *fid_of(const struct counter *counter)
{
	return counter ? (struct fid_cntr *)counter->object->fid : NULL;
}

/* opx has none. */
static bool has_adderr(const struct fid_cntr *cntr)
{
	return FI_CHECK_OP(cntr->ops, struct fi_ops_cntr, adderr);
}

bool counter_prepare(struct counter *counter)
{
	ORDERED_STORE(&counter->is_altered, true);
	return !ORDERED_LOAD(&counter->sleepers) || has_adderr(fid_of(counter));
}

void counter_add_success(struct counter *counter)
{
	KEEP_ERRNO();
	struct fid_cntr *cntr = fid_of(counter);

	if (cntr && (!cntr->ops->add || REAL(cntr_add, cntr)(cntr, 1)))
		RELAXED_ADD(&counter->hidden, -1);
}

void counter_add_error(struct counter *counter)
{
	struct fid_cntr *cntr = fid_of(counter);

	if (!cntr)
		return;
	KEEP_ERRNO();

	RELAXED_STORE(&counter->has_unseen_error, true);
	if (!has_adderr(cntr) || REAL(cntr_adderr, cntr)(cntr, 1))
		RELAXED_ADD(&counter->own_errors, 1);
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
static void look_for_failures(struct counter *counter, bool has_moved)
{
	struct feeders feeders = { .counter = counter };

	if (!ORDERED_LOAD(&counter->doomed))
		return;
	ledger_lock(counter->ledger);
	ledger_each(counter->ledger, note_feeder, &feeders);
	ledger_unlock(counter->ledger);
	for (size_t i = 0; i < feeders.count; i++)
		reading_fetch_for_counter(feeders.queues[i], has_moved);
}

static struct counter *counter_of(const struct fid_cntr *cntr)
{
	return object_of(cntr)->completions;
}

uint64_t counter_read(struct fid_cntr *cntr)
{
	struct counter *counter = counter_of(cntr);
	uint64_t value;
	int64_t hidden;

	do {
		hidden = RELAXED_LOAD(&counter->hidden);
		value = REAL(cntr_read, cntr)(cntr);
		look_for_failures(counter, value != RELAXED_LOAD(&counter->last_value));
		RELAXED_STORE(&counter->last_value, value);
	} while (hidden != RELAXED_LOAD(&counter->hidden));
	return hidden <= 0 || value > (uint64_t)hidden ? value - (uint64_t)hidden : 0;
}

uint64_t counter_readerr(struct fid_cntr *cntr)
{
	struct counter *counter = counter_of(cntr);

	look_for_failures(counter, false);
	RELAXED_STORE(&counter->has_unseen_error, false);
	return REAL(cntr_readerr, cntr)(cntr) + RELAXED_LOAD(&counter->own_errors);
}

int counter_set(struct fid_cntr *cntr, uint64_t value)
{
	int result;

	look_for_failures(counter_of(cntr), true);
	result = REAL(cntr_set, cntr)(cntr, value);
	if (!result)
		RELAXED_STORE(&counter_of(cntr)->hidden, 0);
	return result;
}

int counter_seterr(struct fid_cntr *cntr, uint64_t value)
{
	struct counter *counter = counter_of(cntr);
	int result;

	look_for_failures(counter, true);
	result = REAL(cntr_seterr, cntr)(cntr, value);
	if (!result) {
		RELAXED_STORE(&counter->has_unseen_error, false);
		RELAXED_STORE(&counter->own_errors, 0);
	}
	return result;
}

static void stop_sleeping(void *counter)
{
	ORDERED_ADD(&((struct counter *)counter)->sleepers, -1);
}

/* The program's own wait, unless a rule has altered the counter: then it returns 0 at once. */
static int wait_unless_altered(struct fid_cntr *cntr, uint64_t threshold, int timeout)
{
	struct counter *counter = counter_of(cntr);
	struct unwind_guard guard;
	int result = 0;

	ORDERED_ADD(&counter->sleepers, 1);
	unwind_guard_begin(&guard, stop_sleeping, counter);
	if (!ORDERED_LOAD(&counter->is_altered))
		result = REAL(cntr_wait, cntr)(cntr, threshold, timeout);
	unwind_guard_end(&guard, true);
	return result;
}

/* A provider's wait notices only the errors that come while it runs, and lfi's come before. */
int counter_wait(struct fid_cntr *cntr, uint64_t threshold, int timeout)
{
	struct counter *counter = counter_of(cntr);
	const uint64_t deadline_ns = timeout_deadline(timeout);
	int result = wait_unless_altered(cntr, threshold, timeout);

	if (!RELAXED_LOAD(&counter->is_altered))
		return result;
	while (counter_read(cntr) < threshold) {
		const bool expects_error = ORDERED_LOAD(&counter->doomed) || !has_adderr(cntr);
		int left = timeout_left(deadline_ns, clock_monotonic());

		if (__atomic_exchange_n(&counter->has_unseen_error, false, __ATOMIC_RELAXED))
			return -FI_EAVAIL;
		if (result && (result != -FI_ETIMEDOUT || !left))
			return result;
		if (left && expects_error)
			left = UNWAKEABLE_WAIT_MS;
		result = REAL(cntr_wait, cntr)(
			cntr, threshold + (uint64_t)RELAXED_LOAD(&counter->hidden), left);
	}
	return 0;
}
