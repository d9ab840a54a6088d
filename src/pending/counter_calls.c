#include "pending/counter_calls.h"

#include "base/unwind.h"
#include "pending/counter.h"
#include "pending/reading.h"
#include "pending/table.h"
#include "pending/timeout.h"

#define MAX_FEEDERS 8

/* The CQs on which the receives that are due to fail will complete. */
struct feeders {
	const struct counter_state *counter;
	struct cq_state *cqs[MAX_FEEDERS];
	size_t count;
};

static bool note_feeder(struct pending_op *op, void *data)
{
	struct feeders *feeders = data;

	if (!op->has_fault || !op->fault.error || !op->cq ||
	    counter_for(op->endpoint, op->flags) != feeders->counter)
		return false;
	for (size_t i = 0; i < feeders->count; i++) {
		if (feeders->cqs[i] == op->cq)
			return false;
	}
	feeders->cqs[feeders->count++] = op->cq;
	return feeders->count == MAX_FEEDERS;
}

/* A program that watches only the counter never reads the CQ where the failure shows. */
static void look_for_failures(const struct call *call, bool has_moved)
{
	struct counter_state *counter = call->object->counter;
	struct feeders feeders = { .counter = counter };

	if (!ORDERED_LOAD(&counter->due_to_fail))
		return;
	pending_lock(counter->table);
	pending_find(counter->table, note_feeder, &feeders);
	pending_unlock(counter->table);
	for (size_t i = 0; i < feeders.count; i++)
		reading_fetch_aside(call, feeders.cqs[i], has_moved);
}

static uint64_t read_value(const struct call *call)
{
	struct counter_state *counter = call->object->counter;
	struct fid_cntr *cntr = call->arguments->fid;
	uint64_t value;
	int64_t hidden;

	do {
		hidden = RELAXED_LOAD(&counter->hidden);
		value = REAL(cntr_read, cntr)(cntr);
		look_for_failures(call, value != RELAXED_LOAD(&counter->last_value));
		RELAXED_STORE(&counter->last_value, value);
	} while (hidden != RELAXED_LOAD(&counter->hidden));
	value = hidden <= 0 || value > (uint64_t)hidden ? value - (uint64_t)hidden : 0;
	if (!RELAXED_LOAD(&counter->is_linked))
		return value;
	raise_to(&counter->shown, value);
	return RELAXED_LOAD(&counter->shown);
}

static int64_t tell_watcher(const struct call *call, int64_t result)
{
	if (RELAXED_LOAD(&call->object->counter->is_watched))
		pending_watcher->counter_called(call->object->counter, call, result);
	return result;
}

int64_t counter_read(struct call *call)
{
	return tell_watcher(call, (int64_t)read_value(call));
}

int64_t counter_readerr(struct call *call)
{
	struct counter_state *counter = call->object->counter;

	look_for_failures(call, false);
	RELAXED_STORE(&counter->has_unseen_error, false);
	return tell_watcher(call, (int64_t)((uint64_t)call_provider(call) +
					    RELAXED_LOAD(&counter->own_errors)));
}

int64_t counter_set(struct call *call)
{
	int64_t result;

	look_for_failures(call, true);
	result = call_provider(call);
	if (!result) {
		RELAXED_STORE(&call->object->counter->hidden, 0);
		RELAXED_STORE(&call->object->counter->shown, 0);
	}
	return tell_watcher(call, result);
}

int64_t counter_seterr(struct call *call)
{
	struct counter_state *counter = call->object->counter;
	int64_t result;

	look_for_failures(call, true);
	result = call_provider(call);
	if (!result) {
		RELAXED_STORE(&counter->has_unseen_error, false);
		RELAXED_STORE(&counter->own_errors, 0);
	}
	return result;
}

static void stop_sleeping(void *counter)
{
	ORDERED_ADD(&((struct counter_state *)counter)->sleepers, -1);
}

/* The program's own wait, unless a rule has altered the counter: then it returns 0 at once. */
static int64_t wait_unless_altered(const struct call *call)
{
	struct counter_state *counter = call->object->counter;
	struct unwind_guard guard;
	int64_t result = 0;

	ORDERED_ADD(&counter->sleepers, 1);
	unwind_guard_begin(&guard, stop_sleeping, counter);
	if (!ORDERED_LOAD(&counter->is_altered))
		result = call_provider(call);
	unwind_guard_end(&guard, true);
	return result;
}

/* A provider's wait notices only the errors that come while it runs, and lfi's come before. */
static int64_t wait_for_threshold(struct call *call)
{
	struct counter_state *counter = call->object->counter;
	struct cntr_wait_arguments *wait = &call->arguments->cntr_wait;
	const uint64_t threshold = wait->threshold, deadline_ns = timeout_deadline(wait->timeout);
	int64_t result = wait_unless_altered(call);

	if (!RELAXED_LOAD(&counter->is_altered))
		return result;
	while (read_value(call) < threshold) {
		const bool is_unwakeable = ORDERED_LOAD(&counter->due_to_fail) ||
					   ORDERED_LOAD(&counter->in_transit) ||
					   !counter_has_adderr(counter);
		const int left = timeout_left(deadline_ns, clock_monotonic());

		if (__atomic_exchange_n(&counter->has_unseen_error, false, __ATOMIC_RELAXED))
			return -FI_EAVAIL;
		if (result && (result != -FI_ETIMEDOUT || !left))
			return result;
		wait->threshold = threshold + (uint64_t)RELAXED_LOAD(&counter->hidden);
		wait->timeout = left && is_unwakeable ? UNWAKEABLE_WAIT_MS : left;
		result = call_provider(call);
	}
	return 0;
}

int64_t counter_wait(struct call *call)
{
	return tell_watcher(call, wait_for_threshold(call));
}

int64_t counter_add(struct call *call)
{
	return tell_watcher(call, call_provider(call));
}
