#include "fabric/completions/reading.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/unwind.h"
#include "fabric/completions/queue.h"
#include "fabric/completions/timeout.h"
#include "fabric/completions/waking.h"
#include "fabric/dispatch.h"

/* A provider's wait is coarse and may overshoot, so the last of a hold is polled. */
#define POLLED_NS (NS_PER_MS / 2)
/* About what one more read takes, which would overshoot a hold that ends sooner. */
#define LINGER_NS 400

/* In queue.fetchers: a counter's reader fetches, or waits until the others have stopped. */
#define FOR_COUNTER (UINT32_C(1) << 31)
#define FETCHERS_PATIENCE_NS NS_PER_S
#define COUNTER_BATCH 16

static const char injected_text[] = "error injected by lfi";

/* A read as the program made it. The provider gets the same call, and no other kind. */
struct read {
	enum op op;
	struct queue *queue;
	struct entries entries;
	size_t count;
	const void *condition;
	int timeout;
	bool blocks;
	bool was_interrupted; /* by a signal handler */
	/* What the thread has added to the queue's counts. */
	bool is_sleeper, is_fetcher;
};

static struct queue *queue_of(const struct fid_cq *cq)
{
	return object_of(cq)->completions;
}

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

static ssize_t call_provider(const struct read *read, size_t count, int timeout)
{
	struct fid_cq *cq = (struct fid_cq *)read->queue->object->fid;
	void *buffer = read->entries.buffer;

	switch (read->op) {
	case OP_cq_read:
		return ONWARD(cq_read, cq, buffer, count);
	case OP_cq_readfrom:
		return ONWARD(cq_readfrom, cq, buffer, count, read->entries.sources);
	case OP_cq_sread:
		return ONWARD(cq_sread, cq, buffer, count, read->condition, timeout);
	default:
		return ONWARD(cq_sreadfrom, cq, buffer, count, read->entries.sources,
			      read->condition, timeout);
	}
}

/*
 * The program's readers need no order among themselves. A counter's reader is not one of them, so
 * what it fetches must be queued before they fetch more.
 */
static void become_fetcher(struct read *read)
{
	uint32_t *fetchers = &read->queue->fetchers;

	while (!read->is_fetcher) {
		uint32_t seen = RELAXED_LOAD(fetchers);

		if (seen & FOR_COUNTER)
			sched_yield();
		else
			read->is_fetcher =
				__atomic_compare_exchange_n(fetchers, &seen, seen + 1, true,
							    __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
	}
}

static void stop_sleeping(struct read *read)
{
	if (read->is_sleeper)
		ORDERED_ADD(&read->queue->sleepers, -1);
	read->is_sleeper = false;
}

static void leave_provider(struct read *read)
{
	stop_sleeping(read);
	if (read->is_fetcher)
		ORDERED_ADD(&read->queue->fetchers, -1);
	read->is_fetcher = false;
}

/* The other sleepers may have left what is held to this thread. */
static void abandon_wait(void *data)
{
	struct read *read = data;

	leave_provider(read);
	if (!queue_is_empty(read->queue))
		waking_signal_sleepers(read->queue);
}

/* The part of @timeout that may be slept. The thread counts as a sleeper before it looks. */
static int start_sleeping(struct read *read, int timeout)
{
	struct queue *queue = read->queue;
	uint64_t due_ns, now, most;

	read->is_sleeper = true;
	ORDERED_ADD(&queue->sleepers, 1);
	if (!ORDERED_LOAD(&queue->is_altered))
		return timeout;
	if (queue->waits_by_yielding) {
		stop_sleeping(read);
		sched_yield();
		return 0;
	}
	due_ns = queue_next_due(queue);
	now = clock_monotonic();
	most = due_ns > now + POLLED_NS ? (due_ns - now - POLLED_NS) / NS_PER_MS : 0;
	if (waking_is_impossible(queue)) {
		stop_sleeping(read);
		most = most < UNWAKEABLE_WAIT_MS ? most : UNWAKEABLE_WAIT_MS;
	} else if (due_ns == NEVER) {
		return timeout;
	}
	most = most < INT_MAX ? most : INT_MAX;
	return timeout >= 0 && timeout < (int)most ? timeout : (int)most;
}

/* sockets answers an interrupted wait as it does a timeout, so only errno tells. */
static ssize_t sleep_in_provider(struct read *read, size_t count, int timeout)
{
	const int allowed = start_sleeping(read, timeout), earlier = errno;
	ssize_t result;

	errno = 0;
	result = call_provider(read, count, allowed);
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
	struct queue *queue = read->queue;
	const size_t count = queue_is_full(queue) ? 0 : read->count;
	ssize_t result;

	if (RELAXED_LOAD(&queue->feeds_counter))
		become_fetcher(read);
	result = timeout ? sleep_in_provider(read, count, timeout) : call_provider(read, count, 0);
	*passed = 0;
	if (result > 0 && (size_t)result <= count)
		*passed = queue_admit(queue, read->entries, (size_t)result, true);
	leave_provider(read);
	if (result > 0 && *passed < (size_t)result)
		waking_signal_sleepers(queue);
	return result;
}

/* Returns what the program would get now, and in *@fetched what the provider said last. */
static ssize_t read_once(struct read *read, int timeout, ssize_t *fetched)
{
	struct queue *queue = read->queue;
	size_t passed;
	ssize_t result;

	*fetched = fetch(read, timeout, &passed);
	/* Holds overlap only if each starts as soon as the provider has its completion. */
	while (!passed && *fetched > 0 && (size_t)*fetched == read->count)
		*fetched = fetch(read, 0, &passed);
	if (passed)
		return (ssize_t)passed;
	if (queue_is_empty(queue))
		return *fetched > 0 ? -FI_EAGAIN : *fetched;
	result = queue_take(queue, read->entries, read->count, *fetched == -FI_EAVAIL);
	if (result == -FI_EAGAIN && linger_until(queue_next_due(queue)))
		result = queue_take(queue, read->entries, read->count, *fetched == -FI_EAVAIL);
	if (result > 0 && !queue_is_empty(queue))
		waking_signal_sleepers(queue);
	return result == -FI_EAGAIN && !only_found_nothing(*fetched) ? *fetched : result;
}

/* Once lfi signals the CQ and shortens waits, a wait's end says nothing about the program's. */
static ssize_t read_waiting(struct read *read)
{
	struct queue *queue = read->queue;
	const uint64_t deadline_ns = timeout_deadline(read->timeout);

	for (int timeout = read->timeout;;) {
		ssize_t fetched;
		const ssize_t result = read_once(read, timeout, &fetched);
		bool was_signalled;

		if (result >= 0 || result == -FI_EAVAIL || !only_found_nothing(result))
			return result;
		was_signalled = __atomic_exchange_n(&queue->signalled, false, __ATOMIC_ACQUIRE);
		if (!ORDERED_LOAD(&queue->is_altered))
			return result;
		if (was_signalled || read->was_interrupted)
			return fetched == -FI_ECANCELED ? fetched : -FI_EAGAIN;
		timeout = timeout_left(deadline_ns, clock_monotonic());
		if (!timeout)
			return fetched == -FI_ETIMEDOUT ? fetched : -FI_EAGAIN;
	}
}

static ssize_t read_queue(struct read *read)
{
	struct queue *queue = read->queue;
	struct unwind_guard guard;
	ssize_t result;

	if (read->count && RELAXED_LOAD(&queue->wants_sources) != (read->entries.sources != NULL))
		RELAXED_STORE(&queue->wants_sources, read->entries.sources != NULL);
	if (!read->blocks)
		return read_once(read, 0, &result);
	unwind_guard_begin(&guard, abandon_wait, read);
	result = read_waiting(read);
	unwind_guard_end(&guard, result <= 0);
	return result;
}

ssize_t reading_read(struct fid_cq *cq, void *buffer, size_t count)
{
	return read_queue(&(struct read){ .op = OP_cq_read,
					  .queue = queue_of(cq),
					  .entries = { buffer, NULL },
					  .count = count });
}

ssize_t reading_readfrom(struct fid_cq *cq, void *buffer, size_t count, fi_addr_t *sources)
{
	return read_queue(&(struct read){ .op = OP_cq_readfrom,
					  .queue = queue_of(cq),
					  .entries = { buffer, sources },
					  .count = count });
}

ssize_t reading_sread(struct fid_cq *cq, void *buffer, size_t count, const void *condition,
		      int timeout)
{
	return read_queue(&(struct read){ OP_cq_sread,
					  queue_of(cq),
					  { buffer, NULL },
					  count,
					  condition,
					  timeout,
					  .blocks = true });
}

ssize_t reading_sreadfrom(struct fid_cq *cq, void *buffer, size_t count, fi_addr_t *sources,
			  const void *condition, int timeout)
{
	return read_queue(&(struct read){ OP_cq_sreadfrom,
					  queue_of(cq),
					  { buffer, sources },
					  count,
					  condition,
					  timeout,
					  .blocks = true });
}

/* False if others are at work there, and @must_wait is not set or they do not stop. */
static bool become_only_fetcher(struct queue *queue, bool must_wait)
{
	const uint64_t deadline_ns = must_wait ? clock_monotonic() + FETCHERS_PATIENCE_NS : 0;
	bool has_claim = false;

	for (;;) {
		if (!has_claim)
			has_claim = !(
				__atomic_fetch_or(&queue->fetchers, FOR_COUNTER, __ATOMIC_ACQUIRE) &
				FOR_COUNTER);
		if (has_claim && ACQUIRE(&queue->fetchers) == FOR_COUNTER)
			return true;
		if (clock_monotonic() > deadline_ns)
			break;
		waking_signal_sleepers(queue);
		sched_yield();
	}
	if (has_claim)
		__atomic_fetch_and(&queue->fetchers, ~FOR_COUNTER, __ATOMIC_RELEASE);
	return false;
}

void reading_fetch_for_counter(struct queue *queue, bool must_be_current)
{
	const bool wants_sources = RELAXED_LOAD(&queue->wants_sources);
	struct fi_cq_tagged_entry buffer[COUNTER_BATCH];
	fi_addr_t sources[COUNTER_BATCH];
	const struct read read = { .op = wants_sources ? OP_cq_readfrom : OP_cq_read,
				   .queue = queue,
				   .entries = { buffer, wants_sources ? sources : NULL } };
	ssize_t result = COUNTER_BATCH;

	if (!become_only_fetcher(queue, must_be_current))
		return;
	while (result == COUNTER_BATCH && !queue_is_full(queue) &&
	       queue_reserve(queue, COUNTER_BATCH)) {
		result = call_provider(&read, COUNTER_BATCH, 0);
		if (result > 0 && result <= COUNTER_BATCH)
			queue_admit(queue, read.entries, (size_t)result, false);
	}
	RELEASE(&queue->fetchers, 0);
	if (!queue_is_empty(queue))
		waking_signal_sleepers(queue);
}

static uint32_t api_version(const struct object *object)
{
	while (object->parent)
		object = object->parent;
	return object->fid ? ((const struct fid_fabric *)object->fid)->api_version : 0;
}

/* Member by member, since the program's struct is only as long as its API version says. */
static void write_error(struct fi_cq_err_entry *entry, const struct held *held, uint32_t version)
{
	const bool is_cut = held->error == FI_ETRUNC;

	entry->op_context = held->entry.op_context;
	entry->flags = held->entry.flags;
	entry->len = is_cut ? held->entry.len / 2 : 0;
	entry->olen = is_cut ? held->entry.len - entry->len : 0;
	entry->buf = held->entry.buf;
	entry->data = held->entry.data;
	entry->tag = held->entry.tag;
	entry->err = held->error;
	entry->prov_errno = held->error;
	if (version < FI_VERSION(1, 5) || !entry->err_data_size) {
		entry->err_data = NULL;
	} else {
		/* efa's is a string, and programs print it as one whatever its size. */
		if (entry->err_data)
			*(char *)entry->err_data = '\0';
		entry->err_data_size = 0;
	}
	/* src_addr comes next, and older headers lack it. */
	if (version >= FI_VERSION(1, 20))
		memcpy((char *)entry + offsetof(struct fi_cq_err_entry, err_data_size) +
			       sizeof(size_t),
		       &held->source, sizeof(held->source));
}

ssize_t reading_readerr(struct fid_cq *cq, struct fi_cq_err_entry *entry, uint64_t flags)
{
	struct queue *queue = queue_of(cq);
	struct held error;
	ssize_t result = queue_take_error(queue, &error);

	if (result == 1) {
		write_error(entry, &error, api_version(queue->object));
		RELAXED_STORE(&queue->injected_error, error.error);
		if (!queue_is_empty(queue))
			waking_signal_sleepers(queue);
	}
	if (result)
		return result;
	result = ONWARD(cq_readerr, cq, entry, flags);
	if (result > 0) {
		RELAXED_STORE(&queue->injected_error, 0);
		queue_note_real_error(queue, entry);
	}
	return result;
}

/* A provider would decode lfi's prov_errno as a code of its own. */
const char *reading_strerror(struct fid_cq *cq, int prov_errno, const void *err_data, char *buffer,
			     size_t length)
{
	if (!prov_errno || prov_errno != RELAXED_LOAD(&queue_of(cq)->injected_error))
		return REAL(cq_strerror, cq)(cq, prov_errno, err_data, buffer, length);
	if (!buffer || !length)
		return injected_text;
	snprintf(buffer, length, "%s", injected_text);
	return buffer;
}

int reading_signal(struct fid_cq *cq)
{
	const struct object *object = object_find(cq);

	if (object && object->completions)
		RELEASE(&queue_of(cq)->signalled, true);
	return REAL(cq_signal, cq)(cq);
}

static bool allows_sleep(struct queue *queue)
{
	ORDERED_STORE(&queue->poller, &here);
	if (!ORDERED_LOAD(&queue->held_count) && !waking_is_impossible(queue))
		return true;
	ORDERED_STORE(&queue->poller, NULL);
	return false;
}

/* Asked last: the provider's answer clears the signal that lfi raises for a made-up completion. */
int reading_trywait(struct fid_fabric *fabric, struct fid **fids, int count)
{
	const int result = REAL(setup_trywait, fabric)(fabric, fids, count);

	for (int i = 0; !result && i < count; i++) {
		const struct object *object = object_find(fids[i]);
		struct queue *queue =
			object && object->kind == KIND_CQ ? object->completions : NULL;

		if (queue && !allows_sleep(queue))
			return -FI_EAGAIN;
	}
	return result;
}
