#include "fabric/completions/queue.h"

#include <string.h>

#include "actions/delay.h"
#include "base/clock.h"
#include "fabric/completions/counter.h"
#include "fabric/dispatch.h"
#include "results/writer.h"

#define MAX_HELD (65536 + BATCH)
#define SECOND_READER_NAP_NS 50000
/* A made-up completion keeps its place in line, but an earlier post may never complete. */
#define PATIENCE_NS (250 * NS_PER_MS)

static void list_append(struct held_list *list, struct held *held)
{
	held->next = NULL;
	*(list->last ? &list->last->next : &list->first) = held;
	list->last = held;
}

static struct held *list_pop(struct held_list *list)
{
	struct held *held = list->first;

	list->first = held->next;
	if (!list->first)
		list->last = NULL;
	return held;
}

/* Room is claimed before the provider is read, so that a completion can never be lost. */
static struct held *claim(struct queue *queue)
{
	struct held *held = queue->spare;

	if (queue->held_count == MAX_HELD)
		return NULL;
	if (held) {
		queue->spare = held->next;
	} else {
		KEEP_ERRNO();

		held = malloc(sizeof(*held));
	}
	queue->held_count += held != NULL;
	return held;
}

static void give_back(struct queue *queue, struct held *held)
{
	held->next = queue->spare;
	queue->spare = held;
	queue->held_count--;
}

static void make_ready(struct queue *queue, struct held *held, uint64_t now)
{
	held->seen_ns = now;
	list_append(&queue->ready, held);
}

/* Those of posts before @sequence, and those that have nothing left to wait for. */
static void release_made_up(struct queue *queue, uint64_t sequence, uint64_t now)
{
	for (struct held *held; (held = queue->made_up.first);) {
		if (held->sequence > sequence && held->transmits_before > queue->transmits_done &&
		    held->transmits_before <= queue->transmits_posted) {
			if (now < held->seen_ns + PATIENCE_NS)
				return;
			queue->transmits_done = held->transmits_before;
		}
		make_ready(queue, list_pop(&queue->made_up), now);
	}
}

/* Fills in what the queue's format lacks: an error entry has every member. */
static void turn_into_error(const struct queue *queue, struct held *held, struct entry *post)
{
	if (queue->entry_size < sizeof(struct fi_cq_msg_entry)) {
		held->entry.flags = post->flags & ~FI_MULTI_RECV;
		held->entry.len = post->bytes;
	}
	if (queue->entry_size < sizeof(struct fi_cq_tagged_entry))
		held->entry.tag = post->tag;
	held->error = post->fate.error;
	if (post->counter) {
		RELAXED_ADD(&post->counter->hidden, 1);
		RELAXED_ADD(&post->counter->doomed, -1);
	}
	count_undelivered(post, -1);
	post->fate.kind = FATE_NORMAL; /* a multi-receive buffer fails once */
}

/* Returns the counter that is owed an error, or NULL. */
static struct counter *admit(struct queue *queue, struct held *held, uint64_t now)
{
	struct entry *post = ledger_match(queue->ledger, queue, &held->entry,
					  queue->entry_size == sizeof(held->entry));
	struct counter *counter = NULL;

	if (post) {
		release_made_up(queue, is_receive(post->flags) ? 0 : post->sequence, now);
		if (post->posted_ns)
			tracking_note_latency(post, tracking_now());
		held->hold_ns = post->fate.hold_ns;
		held->held_by = post->fate.held_by;
		if (post->fate.kind == FATE_FAILS) {
			counter = post->counter;
			turn_into_error(queue, held, post);
		}
		if (entry_ends_with(post, held->entry.flags))
			entry_retire(queue->ledger, post);
	}
	make_ready(queue, held, now);
	return counter;
}

/* With sources if it can, since the program may want them when it reads next. */
static ssize_t read_provider(struct queue *queue, const struct read_style *style, void *buffer,
			     size_t count, fi_addr_t *sources, int timeout_ms)
{
	struct fid_cq *cq = (struct fid_cq *)queue->object->fid;
	const enum op plain = style->blocks ? OP_cq_sread : OP_cq_read;

	if (style->wants_source ||
	    (!RELAXED_LOAD(&queue->lacks_readfrom) && !queue->object->channel->plans[plain].hooks &&
	     cq->ops->readfrom)) {
		const ssize_t result = style->blocks
					       ? ONWARD(cq_sreadfrom, cq, buffer, count, sources,
							style->condition, timeout_ms)
					       : ONWARD(cq_readfrom, cq, buffer, count, sources);

		if (result != -FI_ENOSYS || style->wants_source)
			return result;
		RELAXED_STORE(&queue->lacks_readfrom, true);
	}
	return style->blocks ? ONWARD(cq_sread, cq, buffer, count, style->condition, timeout_ms)
			     : ONWARD(cq_read, cq, buffer, count);
}

static void wake(const struct queue *queue)
{
	KEEP_ERRNO();
	struct fid_cq *cq = (struct fid_cq *)queue->object->fid;

	if (queue->can_wait)
		REAL(cq_signal, cq)(cq);
}

/* The provider will not tell those who sleep of a completion that another thread has fetched. */
static void wake_sleepers(struct queue *queue, const struct read_style *style)
{
	if (RELAXED_LOAD(&queue->sleepers) > (style->blocks ? 1 : 0) ||
	    (RELAXED_LOAD(&queue->is_polled) &&
	     __atomic_exchange_n(&queue->is_polled, false, __ATOMIC_RELAXED)))
		wake(queue);
}

static void fill_reserve(struct queue *queue)
{
	ledger_lock(queue->ledger);
	while (queue->reserved < BATCH && (queue->reserve[queue->reserved] = claim(queue)))
		queue->reserved++;
	ledger_unlock(queue->ledger);
}

static void admit_all(struct queue *queue, const void *entries, const fi_addr_t *sources,
		      size_t count)
{
	const uint64_t now = clock_monotonic();
	struct counter *owed[BATCH];

	ledger_lock(queue->ledger);
	for (size_t i = 0; i < count; i++) {
		struct held *held = queue->reserve[--queue->reserved];

		*held = (struct held){ .source = sources[i] };
		memcpy(&held->entry, (const char *)entries + i * queue->entry_size,
		       queue->entry_size);
		owed[i] = admit(queue, held, now);
	}
	ledger_unlock(queue->ledger);
	for (size_t i = 0; i < count; i++)
		counter_add_error(owed[i]);
}

/* With no room left it reads nothing, which still makes the provider progress. */
static ssize_t fetch_batch(struct queue *queue, const struct read_style *style, int timeout_ms)
{
	struct fi_cq_tagged_entry entries[BATCH];
	fi_addr_t sources[BATCH];
	ssize_t result;

	if (queue->reserved < BATCH)
		fill_reserve(queue);
	for (size_t i = 0; i < BATCH; i++)
		sources[i] = FI_ADDR_NOTAVAIL;
	result = read_provider(queue, style, entries, queue->reserved, sources, timeout_ms);
	if (result > 0 && (size_t)result <= queue->reserved) {
		admit_all(queue, entries, sources, (size_t)result);
		wake_sleepers(queue, style);
	}
	RELAXED_STORE(&queue->has_real_error, result == -FI_EAVAIL);
	return result;
}

/* The thread that fetches may be asleep, and the provider may need to be called to go on. */
static ssize_t wait_for_fetcher(const struct queue *queue, int timeout_ms)
{
	struct fid_cq *cq = (struct fid_cq *)queue->object->fid;

	if (RELAXED_LOAD(&queue->sleepers))
		REAL(cq_read, cq)(cq, NULL, 0);
	if (timeout_ms) {
		KEEP_ERRNO();

		nanosleep(&(const struct timespec){ .tv_nsec = SECOND_READER_NAP_NS }, NULL);
	}
	return -FI_EAGAIN;
}

ssize_t queue_fetch(struct queue *queue, const struct read_style *style, int timeout_ms)
{
	ssize_t result;

	if (__atomic_test_and_set(&queue->fetching, __ATOMIC_ACQUIRE))
		return wait_for_fetcher(queue, timeout_ms);
	result = fetch_batch(queue, style, timeout_ms);
	while (result == BATCH)
		result = fetch_batch(queue, style, 0);
	__atomic_clear(&queue->fetching, __ATOMIC_RELEASE);
	return result;
}

bool queue_make_up(struct queue *queue, const struct entry *post, int32_t error)
{
	const uint64_t now = clock_monotonic();
	struct held *held;

	ledger_lock(queue->ledger);
	held = claim(queue);
	if (held) {
		*held = (struct held){
			.entry = { .op_context = post->context,
				   .flags = post->flags,
				   .tag = post->tag },
			.source = FI_ADDR_NOTAVAIL,
			.error = error,
			.seen_ns = now,
			.hold_ns = post->fate.hold_ns,
			.held_by = post->fate.held_by,
			.sequence = ++queue->ledger->sequence,
			.transmits_before = post->fate.kind == FATE_STUCK || is_receive(post->flags)
						    ? 0
						    : queue->transmits_posted,
		};
		list_append(&queue->made_up, held);
	}
	ledger_unlock(queue->ledger);
	if (held)
		wake(queue);
	return held;
}

/* The next completion if it is due; else NULL, and when it will be. The lock is held. */
static struct held *next_due(struct queue *queue, uint64_t now, uint64_t *due_ns)
{
	struct held *held = queue->ready.first;

	*due_ns = queue->made_up.first ? queue->made_up.first->seen_ns + PATIENCE_NS : NEVER;
	if (!held)
		return NULL;
	if (now < held->seen_ns)
		now = held->seen_ns;
	if (now - held->seen_ns >= held->hold_ns)
		return held;
	*due_ns = held->seen_ns + held->hold_ns;
	return NULL;
}

/* 0 if nothing is held, which spares the clock. The lock is held. */
static uint64_t catch_up(struct queue *queue)
{
	const uint64_t now = queue->ready.first || queue->made_up.first ? clock_monotonic() : 0;

	release_made_up(queue, 0, now);
	return now;
}

static void hand_over(struct queue *queue, uint64_t now)
{
	struct held *held = list_pop(&queue->ready);

	if (held->held_by)
		delay_achieved(held->held_by, now > held->seen_ns ? now - held->seen_ns : 0);
	give_back(queue, held);
}

ssize_t queue_take(struct queue *queue, void *buffer, size_t count, fi_addr_t *sources,
		   uint64_t *due_ns)
{
	const struct held *held;
	size_t taken = 0;
	ssize_t result;
	uint64_t now;

	ledger_lock(queue->ledger);
	now = catch_up(queue);
	while ((held = next_due(queue, now, due_ns)) && !held->error && taken < count) {
		memcpy((char *)buffer + taken * queue->entry_size, &held->entry, queue->entry_size);
		if (sources)
			sources[taken] = held->source;
		taken++;
		hand_over(queue, now);
	}
	if (taken || (held && !held->error))
		result = (ssize_t)taken;
	else if (held || (RELAXED_LOAD(&queue->has_real_error) && !queue->ready.first))
		result = -FI_EAVAIL;
	else
		result = -FI_EAGAIN;
	ledger_unlock(queue->ledger);
	return result;
}

ssize_t queue_take_error(struct queue *queue, struct held *error)
{
	const struct held *held;
	uint64_t now, due_ns;
	ssize_t result;

	ledger_lock(queue->ledger);
	now = catch_up(queue);
	held = next_due(queue, now, &due_ns);
	result = held && held->error ? 1 : queue->ready.first ? -FI_EAGAIN : 0;
	if (result == 1) {
		*error = *held;
		hand_over(queue, now);
	}
	ledger_unlock(queue->ledger);
	return result;
}

void queue_note_real_error(struct queue *queue, const struct fi_cq_err_entry *error)
{
	struct fi_cq_tagged_entry completion = { 0 };
	struct entry *post = NULL;

	ledger_lock(queue->ledger);
	RELAXED_STORE(&queue->has_real_error, false);
	if (error) {
		memcpy(&completion, error, sizeof(completion));
		post = ledger_match(queue->ledger, queue, &completion, true);
	}
	if (post && post->posted_ns)
		tracking_note_latency(post, tracking_now());
	if (post && post->is_probe && post->slot && abs(error->err) == FI_ENOMSG &&
	    !post->poster->parked_probe) {
		post->is_parked = true;
		RELAXED_STORE(&post->poster->parked_probe, post);
	} else if (post &&
		   (abs(error->err) == FI_ECANCELED || entry_ends_with(post, error->flags))) {
		entry_retire(queue->ledger, post);
	}
	ledger_unlock(queue->ledger);
}

bool queue_allows_sleep(struct queue *queue)
{
	bool is_empty;

	ledger_lock(queue->ledger);
	is_empty = !queue->ready.first && !queue->made_up.first;
	if (is_empty)
		RELAXED_STORE(&queue->is_polled, true);
	ledger_unlock(queue->ledger);
	return is_empty;
}

static void free_all(struct held *held)
{
	for (struct held *next; held; held = next) {
		next = held->next;
		free(held);
	}
}

void queue_free_held(struct queue *queue)
{
	free_all(queue->ready.first);
	free_all(queue->made_up.first);
	free_all(queue->spare);
	while (queue->reserved)
		free(queue->reserve[--queue->reserved]);
}
