#include "pending/reading.h"

#include "base/clock.h"
#include "base/unwind.h"
#include "pending/timeout.h"

/* A provider's wait is coarse and may overshoot, so the last of a hold is polled. */
#define POLLED_NS (NS_PER_MS / 2)
/* About what one more read takes, which would overshoot a hold that ends sooner. */
#define LINGER_NS 400

/* In cq_state.fetchers: lfi fetches aside, or waits until the others have stopped. */
#define ASIDE (UINT32_C(1) << 31)
#define FETCHERS_PATIENCE_NS NS_PER_S
#define ASIDE_BATCH 16

/* A read as the program made it. The provider gets the same call, and no other kind. */
struct read {
	const struct call *call;
	enum op op;
	struct cq_state *cq;
	struct entries entries;
	size_t count;
	const void *condition;
	int timeout;
	bool was_interrupted; /* by a signal handler */
	bool was_signalled;   /* by the program */
	/* What the thread has added to the CQ's counts. */
	bool is_sleeper, is_early_sleeper, is_fetcher;
};

/* Providers differ in how a wait says that it timed out or was signalled. */
static bool only_found_nothing(ssize_t result)
{
	return result >= 0 || result == -FI_EAGAIN || result == -FI_EAVAIL ||
	       result == -FI_ETIMEDOUT || result == -FI_ECANCELED;
}

/* False, at once, if that is too far off. */
static bool linger_until(uint64_t due_ns)
{
	uint64_t now = clock_monotonic();

	if (due_ns > now + LINGER_NS)
		return false;
	while (now < due_ns)
		now = clock_monotonic();
	return true;
}

static ssize_t read_provider(const struct read *read, size_t count, int timeout)
{
	struct object *object = read->cq->object;
	struct fid_cq *fid = (struct fid_cq *)object->fid;
	const struct entries *to = &read->entries;
	union arguments arguments;

	if (read->op == OP_cq_sread)
		arguments.cq_sread = (struct cq_sread_arguments){ fid, to->buffer, count,
								  read->condition, timeout };
	else /* the arguments of the other two are the first of these */
		arguments.cq_sreadfrom =
			(struct cq_sreadfrom_arguments){ fid,	      to->buffer,      count,
							 to->sources, read->condition, timeout };
	return read->call->through_hooks(read->call, read->op, object, &arguments);
}

/*
 * The program's readers need no order among themselves. Who fetches aside is not one of them, so
 * what it fetches must be queued before they fetch more.
 */
static void become_fetcher(struct read *read)
{
	uint32_t *fetchers = &read->cq->fetchers;

	while (!read->is_fetcher) {
		uint32_t seen = RELAXED_LOAD(fetchers);

		if (seen & ASIDE)
			sched_yield();
		else
			read->is_fetcher =
				__atomic_compare_exchange_n(fetchers, &seen, seen + 1, true,
							    __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
	}
}

static void stop_being_early(struct read *read)
{
	if (read->is_early_sleeper)
		ORDERED_ADD(&read->cq->early_sleepers, -1);
	read->is_early_sleeper = false;
}

static void stop_sleeping(struct read *read)
{
	stop_being_early(read);
	if (read->is_sleeper)
		ORDERED_ADD(&read->cq->sleepers, -1);
	read->is_sleeper = false;
}

static void leave_provider(struct read *read)
{
	stop_sleeping(read);
	if (read->is_fetcher)
		ORDERED_ADD(&read->cq->fetchers, -1);
	read->is_fetcher = false;
}

/* The other sleepers may have left what is held to this thread. */
static void abandon_wait(void *data)
{
	struct read *read = data;

	leave_provider(read);
	if (!queue_is_empty(read->cq))
		waking_signal_sleepers(read->cq);
}

/* The part of @timeout that may be slept. The thread counts as a sleeper before it looks. */
static int start_sleeping(struct read *read, int timeout)
{
	struct cq_state *cq = read->cq;
	uint64_t due_ns, now, most;

	read->is_sleeper = read->is_early_sleeper = true;
	ORDERED_ADD(&cq->sleepers, 1);
	ORDERED_ADD(&cq->early_sleepers, 1);
	if (!ORDERED_LOAD(&cq->is_altered))
		return timeout;
	stop_being_early(read);
	if (cq->waits_by_yielding) {
		stop_sleeping(read);
		sched_yield();
		return 0;
	}
	due_ns = queue_next_due(cq);
	now = clock_monotonic();
	most = due_ns > now + POLLED_NS ? (due_ns - now - POLLED_NS) / NS_PER_MS : 0;
	if (waking_is_impossible(cq)) {
		stop_sleeping(read);
		most = most < UNWAKEABLE_WAIT_MS ? most : UNWAKEABLE_WAIT_MS;
	}
	most = most < LOST_SIGNAL_WAIT_MS ? most : LOST_SIGNAL_WAIT_MS;
	return timeout >= 0 && timeout < (int)most ? timeout : (int)most;
}

/* sockets answers an interrupted wait as it does a timeout, so only errno tells. */
static ssize_t sleep_in_provider(struct read *read, size_t count, int timeout)
{
	const int allowed = start_sleeping(read, timeout), earlier = errno;
	ssize_t result;

	errno = 0;
	result = read_provider(read, count, allowed);
	read->was_interrupted = errno == EINTR;
	errno = errno ? errno : earlier;
	stop_sleeping(read);
	return result;
}

/*
 * Reads the provider into the program's buffer, and returns what it said. *@passed entries are
 * still there, for the program. With no room to hold more, it reads none, which still drives
 * progress.
 */
static ssize_t fetch(struct read *read, int timeout, size_t *passed)
{
	struct cq_state *cq = read->cq;
	const size_t count = queue_is_full(cq) ? 0 : read->count;
	ssize_t result;

	if (RELAXED_LOAD(&cq->is_fetched_aside))
		become_fetcher(read);
	result = timeout ? sleep_in_provider(read, count, timeout) : read_provider(read, count, 0);
	*passed = 0;
	if (result > 0 && (size_t)result <= count)
		*passed = queue_admit(cq, read->entries, (size_t)result, true);
	leave_provider(read);
	if (result > 0 && *passed < (size_t)result)
		waking_signal_sleepers(cq);
	return result;
}

/* Returns what the program would get now, and in *@fetched what the provider said last. */
static ssize_t read_once(struct read *read, int timeout, ssize_t *fetched)
{
	struct cq_state *cq = read->cq;
	size_t passed;
	ssize_t result;

	*fetched = fetch(read, timeout, &passed);
	/* Holds overlap only if each starts as soon as the provider has its completion. */
	while (!passed && *fetched > 0 && (size_t)*fetched == read->count)
		*fetched = fetch(read, 0, &passed);
	if (passed)
		return (ssize_t)passed;
	if (queue_is_empty(cq))
		return *fetched > 0 ? -FI_EAGAIN : *fetched;
	result = queue_take(cq, read->entries, read->count, *fetched == -FI_EAVAIL);
	if (result == -FI_EAGAIN && linger_until(queue_next_due(cq)))
		result = queue_take(cq, read->entries, read->count, *fetched == -FI_EAVAIL);
	if (result > 0 && !queue_is_empty(cq))
		waking_signal_sleepers(cq);
	return result == -FI_EAGAIN && !only_found_nothing(*fetched) ? *fetched : result;
}

/* Once lfi signals the CQ and shortens waits, a wait's end says nothing about the program's. */
static ssize_t read_waiting(struct read *read)
{
	struct cq_state *cq = read->cq;
	const uint64_t deadline_ns = timeout_deadline(read->timeout);

	for (int timeout = read->timeout;;) {
		ssize_t fetched;
		const ssize_t result = read_once(read, timeout, &fetched);

		if (result >= 0 || result == -FI_EAVAIL || !only_found_nothing(result))
			return result;
		read->was_signalled = __atomic_exchange_n(&cq->signalled, false, __ATOMIC_ACQUIRE);
		if (!ORDERED_LOAD(&cq->is_altered))
			return result;
		if (read->was_signalled || read->was_interrupted)
			return fetched == -FI_ECANCELED ? fetched : -FI_EAGAIN;
		timeout = timeout_left(deadline_ns, clock_monotonic());
		if (!timeout)
			return fetched == -FI_ETIMEDOUT ? fetched : -FI_EAGAIN;
	}
}

int64_t reading_read(struct call *call)
{
	const struct cq_sreadfrom_arguments *given = &call->arguments->cq_sreadfrom;
	const struct cq_sread_arguments *plain = &call->arguments->cq_sread;
	struct read read = { call,	   call->op,	call->object->cq, { given->buf, NULL },
			     given->count, .timeout = 0 };
	struct unwind_guard guard;
	ssize_t result;

	if (call->op == OP_cq_readfrom || call->op == OP_cq_sreadfrom)
		read.entries.sources = given->src_addr;
	if (read.count)
		reading_note_kind(read.cq, read.entries.sources);
	if (op_blocks(call->op)) {
		read.condition = call->op == OP_cq_sread ? plain->cond : given->cond;
		read.timeout = call->op == OP_cq_sread ? plain->timeout : given->timeout;
		unwind_guard_begin(&guard, abandon_wait, &read);
		result = read_waiting(&read);
		unwind_guard_end(&guard, result <= 0);
		call->was_signalled = read.was_signalled;
	} else {
		result = read_once(&read, 0, &(ssize_t){ 0 });
	}
	if (result <= 0 && pending_watcher)
		pending_watcher->polled();
	return result;
}

/* False if others are at work there, and @must_wait is not set or they do not stop. */
static bool become_only_fetcher(struct cq_state *cq, bool must_wait)
{
	const uint64_t deadline_ns = must_wait ? clock_monotonic() + FETCHERS_PATIENCE_NS : 0;
	bool has_claim = false;

	for (;;) {
		if (!has_claim)
			has_claim = !(__atomic_fetch_or(&cq->fetchers, ASIDE, __ATOMIC_ACQUIRE) &
				      ASIDE);
		if (has_claim && ACQUIRE(&cq->fetchers) == ASIDE)
			return true;
		if (clock_monotonic() > deadline_ns)
			break;
		waking_signal_sleepers(cq);
		sched_yield();
	}
	if (has_claim)
		__atomic_fetch_and(&cq->fetchers, ~ASIDE, __ATOMIC_RELEASE);
	return false;
}

void reading_fetch_aside(const struct call *call, struct cq_state *cq, bool must_be_current)
{
	const bool wants_sources = RELAXED_LOAD(&cq->wants_sources);
	struct fi_cq_tagged_entry buffer[ASIDE_BATCH];
	fi_addr_t sources[ASIDE_BATCH];
	const struct read read = { .call = call,
				   .op = wants_sources ? OP_cq_readfrom : OP_cq_read,
				   .cq = cq,
				   .entries = { buffer, wants_sources ? sources : NULL } };
	ssize_t result = ASIDE_BATCH;

	if (!become_only_fetcher(cq, must_be_current))
		return;
	while (result == ASIDE_BATCH && !queue_is_full(cq) && queue_reserve(cq, ASIDE_BATCH)) {
		result = read_provider(&read, ASIDE_BATCH, 0);
		if (result > 0 && result <= ASIDE_BATCH)
			queue_admit(cq, read.entries, (size_t)result, false);
	}
	RELEASE(&cq->fetchers, 0);
	if (!queue_is_empty(cq))
		waking_signal_sleepers(cq);
}
