#include "fabric/completions/queue.h"

#include <string.h>

#include "actions/delay.h"
#include "base/clock.h"
#include "fabric/completions/counter.h"
#include "results/writer.h"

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

static struct held *claim(struct queue *queue)
{
	struct held *held = queue->spare;

	if (held) {
		queue->spare = held->next;
	} else {
		KEEP_ERRNO();

		held = malloc(sizeof(*held));
	}
	ORDERED_ADD(&queue->held_count, held != NULL);
	return held;
}

static void give_back(struct queue *queue, struct held *held)
{
	held->next = queue->spare;
	queue->spare = held;
	RELAXED_STORE(&queue->held_count, queue->held_count - 1);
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
	if (post->counter)
		RELAXED_ADD(&post->counter->hidden, 1);
	count_undelivered(post, -1);
	post->fate.kind = FATE_NORMAL; /* a multi-receive buffer fails once */
}

static bool is_altered(const struct entry *post)
{
	return post && (post->fate.held_by || post->fate.kind == FATE_FAILS);
}

/* Returns the counter that is owed an error, or NULL. */
static struct counter *hold(struct queue *queue, struct held *held, struct entry *post)
{
	const uint64_t now = clock_monotonic();
	struct counter *counter = NULL;

	ORDERED_STORE(&queue->is_altered, true);
	if (post) {
		release_made_up(queue, is_receive(post->flags) ? 0 : post->sequence, now);
		held->poster = post->poster;
		held->hold_ns = post->fate.hold_ns;
		held->held_by = post->fate.held_by;
		if (post->fate.kind == FATE_FAILS) {
			counter = post->counter;
			turn_into_error(queue, held, post);
		}
	}
	make_ready(queue, held, now);
	return counter;
}

/* False if the completion is not held. Without memory it is not, since it must not be lost. */
static bool admit(struct queue *queue, const struct held *completion, bool may_pass)
{
	struct counter *owed_error = NULL;
	struct held *held = NULL;
	struct entry *post;

	ledger_lock(queue->ledger);
	post = ledger_match(queue->ledger, queue, &completion->entry,
			    queue->entry_size == sizeof(completion->entry));
	if (!may_pass || queue->held_count || is_altered(post))
		held = claim(queue);
	if (held) {
		*held = *completion;
		owed_error = hold(queue, held, post);
	}
	if (post && post->posted_ns)
		tracking_note_latency(post, tracking_now());
	if (post && entry_ends_with(post, completion->entry.flags))
		entry_retire(queue->ledger, post);
	ledger_unlock(queue->ledger);
	if (owed_error) {
		counter_add_error(owed_error);
		ORDERED_ADD(&owed_error->doomed, -1); /* last: until then, a waiter looks often */
	}
	return held;
}

static void write_entry(const struct queue *queue, struct entries entries, size_t index,
			const struct held *held)
{
	memcpy((char *)entries.buffer + index * queue->entry_size, &held->entry, queue->entry_size);
	if (entries.sources)
		entries.sources[index] = held->source;
}

size_t queue_admit(struct queue *queue, struct entries entries, size_t count, bool may_pass)
{
	size_t passed = 0;

	for (size_t i = 0; i < count; i++) {
		struct held completion = { .source = entries.sources ? entries.sources[i]
								     : FI_ADDR_NOTAVAIL };

		memcpy(&completion.entry, (const char *)entries.buffer + i * queue->entry_size,
		       queue->entry_size);
		if (!admit(queue, &completion, may_pass && passed == i))
			write_entry(queue, entries, passed++, &completion);
	}
	return passed;
}

bool queue_reserve(struct queue *queue, size_t count)
{
	KEEP_ERRNO();

	ledger_lock(queue->ledger);
	for (const struct held *held = queue->spare; held && count; held = held->next)
		count--;
	for (struct held *held; count && (held = malloc(sizeof(*held))); count--) {
		held->next = queue->spare;
		queue->spare = held;
	}
	ledger_unlock(queue->ledger);
	return !count;
}

bool queue_make_up(struct queue *queue, const struct entry *post, int32_t error)
{
	const uint64_t now = clock_monotonic();
	struct held *held;

	ledger_lock(queue->ledger);
	held = queue_is_full(queue) ? NULL : claim(queue);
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
			.poster = post->poster,
			.sequence = ++queue->ledger->sequence,
			.transmits_before = post->fate.kind == FATE_STUCK || is_receive(post->flags)
						    ? 0
						    : queue->transmits_posted,
		};
		list_append(&queue->made_up, held);
	}
	ledger_unlock(queue->ledger);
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

uint64_t queue_next_due(struct queue *queue)
{
	uint64_t due_ns;

	ledger_lock(queue->ledger);
	if (next_due(queue, catch_up(queue), &due_ns))
		due_ns = 0;
	ledger_unlock(queue->ledger);
	return due_ns;
}

ssize_t queue_take(struct queue *queue, struct entries entries, size_t count,
		   bool provider_has_error)
{
	const struct held *held;
	uint64_t now, due_ns;
	size_t taken = 0;
	ssize_t result;

	ledger_lock(queue->ledger);
	now = catch_up(queue);
	while ((held = next_due(queue, now, &due_ns)) && !held->error && taken < count) {
		write_entry(queue, entries, taken++, held);
		hand_over(queue, now);
	}
	if (taken || (held && !held->error))
		result = (ssize_t)taken;
	else if (held || (provider_has_error && !queue->ready.first))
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
	struct fi_cq_tagged_entry completion;
	struct entry *post;

	memcpy(&completion, error, sizeof(completion));
	ledger_lock(queue->ledger);
	post = ledger_match(queue->ledger, queue, &completion, true);
	/* shm of libfabric 1.15 reports a cancelled tagged receive as untagged. */
	if (!post && abs(error->err) == FI_ECANCELED && (completion.flags & FI_MSG)) {
		completion.flags |= FI_TAGGED;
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

static void discard_from(struct queue *queue, struct held_list *list, const struct poster *poster)
{
	struct held_list kept = { NULL, NULL };

	while (list->first) {
		struct held *held = list_pop(list);

		if (held->poster == poster)
			give_back(queue, held);
		else
			list_append(&kept, held);
	}
	*list = kept;
}

void queue_discard(struct queue *queue, const struct poster *poster)
{
	discard_from(queue, &queue->ready, poster);
	discard_from(queue, &queue->made_up, poster);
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
}
