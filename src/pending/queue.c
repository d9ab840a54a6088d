#include "pending/queue.h"

#include "base/clock.h"
#include "objects/peers.h"
#include "pending/counter.h"
#include "pending/lookup.h"

/* A made-up completion keeps its place in line, but an earlier post may never complete. */
#define PATIENCE_NS (250 * NS_PER_MS)

/* At the list's start if @earlier is NULL. */
static void insert_after(struct held_list *list, struct held *earlier, struct held *held)
{
	struct held **link = earlier ? &earlier->next : &list->first;

	held->previous = earlier;
	held->next = *link;
	*(held->next ? &held->next->previous : &list->last) = held;
	*link = held;
}

static struct held *unlink_held(struct held_list *list, struct held *held)
{
	*(held->previous ? &held->previous->next : &list->first) = held->next;
	*(held->next ? &held->next->previous : &list->last) = held->previous;
	return held;
}

static bool add_spare(struct cq_state *cq)
{
	KEEP_ERRNO();
	struct held *held = malloc(sizeof(*held));

	if (!held)
		return false;
	held->next = cq->spare;
	cq->spare = held;
	return true;
}

/* A held completion of @op, if that is known. NULL without memory. */
static struct held *claim(struct cq_state *cq, const struct pending_op *op)
{
	struct held *held;

	if (!cq->spare && !add_spare(cq))
		return NULL;
	held = cq->spare;
	cq->spare = held->next;
	*held = (struct held){ .source = FI_ADDR_NOTAVAIL, .peer = ANY_PEER };
	ORDERED_STORE(&cq->is_altered, true);
	ORDERED_ADD(&cq->held_count, 1);
	if (!op)
		return held;
	held->direction = is_receive(op->flags) ? DIRECTION_RECEIVE : DIRECTION_TRANSMIT;
	held->peer = op->peer;
	held->endpoint = op->endpoint;
	op->endpoint->held_count++;
	if (op->has_fault) {
		held->hold_ns = op->fault.hold_ns;
		held->due_ns = op->fault.not_before_ns;
		held->note_hold = op->fault.note_hold;
		held->held_by = op->fault.held_by;
	}
	return held;
}

static void give_back(struct cq_state *cq, struct held *held)
{
	if (held->endpoint)
		held->endpoint->held_count--;
	held->next = cq->spare;
	cq->spare = held;
	RELAXED_STORE(&cq->held_count, cq->held_count - 1);
}

static bool may_be_one_peer(uint64_t a, uint64_t b)
{
	return a == b || a == ANY_PEER || b == ANY_PEER;
}

/* What is not known of a completion may be the same as the other's. */
static bool must_keep_order(const struct held *a, const struct held *b)
{
	return (a->direction == b->direction || a->direction == DIRECTION_UNKNOWN ||
		b->direction == DIRECTION_UNKNOWN) &&
	       may_be_one_peer(a->peer, b->peer);
}

static void make_ready(struct cq_state *cq, struct held *held, uint64_t now)
{
	const uint64_t end_ns = held->hold_ns < NEVER - now ? now + held->hold_ns : NEVER - 1;
	struct held *earlier = cq->ready.last;

	held->seen_ns = now;
	held->due_ns = held->due_ns > end_ns ? held->due_ns : end_ns;
	while (earlier && earlier->due_ns > held->due_ns && !must_keep_order(earlier, held))
		earlier = earlier->previous;
	if (earlier && earlier->due_ns > held->due_ns)
		held->due_ns = earlier->due_ns;
	insert_after(&cq->ready, earlier, held);
}

/* The first of the transmits from @op on that the made-up @held must follow. */
static struct pending_op *next_awaited(const struct held *held, struct pending_op *op)
{
	while (op && (op->sequence > held->op->sequence || !may_be_one_peer(op->peer, held->peer)))
		op = op->older_transmit;
	return op;
}

static bool has_earlier_transmit(struct held *held)
{
	const struct pending_op *known = held->waits_for;

	if (known && known->sequence == held->waits_for_sequence && known->transmit_link)
		return true;
	held->waits_for = known = next_awaited(held, held->op->cq->transmits);
	held->waits_for_sequence = known ? known->sequence : 0;
	return known;
}

static void lose_patience(const struct held *held)
{
	for (struct pending_op *op = held->op->cq->transmits; (op = next_awaited(held, op));
	     op = op->older_transmit)
		pending_pass_over(op);
}

/* Patience can end only when the provider @was_read just now: the completion may be there. */
static void release_made_up(struct cq_state *cq, bool was_read, uint64_t now)
{
	for (struct held *held = cq->made_up.first, *next; held; held = next) {
		next = held->next;
		if (!held->is_waiting)
			held->seen_ns = now;
		held->is_waiting = true;
		if (was_read && now >= held->seen_ns + PATIENCE_NS)
			lose_patience(held);
		if (!has_earlier_transmit(held))
			make_ready(cq, unlink_held(&cq->made_up, held), now);
	}
}

/* The transmit @completed must not pass the made-up completions of earlier posts to its peer. */
static void release_made_up_before(struct cq_state *cq, const struct pending_op *completed,
				   uint64_t now)
{
	for (struct held *held = cq->made_up.first, *next;
	     held && held->op->sequence < completed->sequence; held = next) {
		next = held->next;
		if (may_be_one_peer(completed->peer, held->peer))
			make_ready(cq, unlink_held(&cq->made_up, held), now);
	}
}

/* Notes an error of a completion, with what its post says. */
static void note_with_post(struct error_chunk *error, const struct pending_op *op)
{
	const struct object *endpoint = op->endpoint->object;

	error->op = op->op;
	error->channel = (uint16_t)endpoint->channel->index;
	error->flags |= ERROR_HAS_POST | (op->flags & FI_TAGGED ? ERROR_HAS_TAG : 0);
	error->kind = 0;
	error->peer = peers_plain_address(endpoint, pending_fi_addr(op));
	/* Only the entry of a receive that ignores some bits can tell more of the tag. */
	error->tag = op->ignore && error->tag ? error->tag : op->tag;
	error->bytes = op->bytes;
	error_note(error, endpoint);
}

/* Fills in what the CQ's format lacks, since an error entry has every member. */
static void turn_into_error(const struct cq_state *cq, struct held *held, struct pending_op *op)
{
	struct counter_state *counter = counter_for(op->endpoint, op->flags);
	struct error_chunk error = { .error = op->fault.error,
				     .flags = ERROR_IS_LATE | ERROR_IS_INJECTED | ERROR_AT_ARRIVAL,
				     .tag = held->entry.tag };

	note_with_post(&error, op);
	if (cq->entry_size < sizeof(struct fi_cq_msg_entry)) {
		held->entry.flags = op->flags & ~FI_MULTI_RECV;
		held->entry.len = op->bytes;
	}
	if (cq->entry_size < sizeof(struct fi_cq_tagged_entry))
		held->entry.tag = op->tag;
	held->error = op->fault.error;
	op->fault.error = 0;
	op->fault.has_failed = true;
	if (counter) {
		counter_prepare(counter);
		RELAXED_ADD(&counter->hidden, 1);
	}
	if (op->fault.undelivered)
		RELAXED_ADD(op->fault.undelivered, UINT64_MAX);
}

static enum direction direction_of(uint64_t flags)
{
	if (flags & (FI_RECV | FI_REMOTE_READ | FI_REMOTE_WRITE))
		return DIRECTION_RECEIVE;
	return flags & (FI_SEND | FI_READ | FI_WRITE) ? DIRECTION_TRANSMIT : DIRECTION_UNKNOWN;
}

/* Holds entry @index, and lets go of the lock. Without memory it cannot, and returns false. */
static __attribute__((noinline)) bool hold(struct cq_state *cq, struct entries entries,
					   size_t index, struct pending_op *op)
{
	struct held *held = claim(cq, op);
	const uint64_t now = clock_monotonic();
	struct counter_state *owed_error = NULL;

	if (!held)
		return false;
	memcpy(&held->entry, (const char *)entries.buffer + index * cq->entry_size, cq->entry_size);
	held->source = entries.sources ? entries.sources[index] : FI_ADDR_NOTAVAIL;
	if (!op)
		held->direction = direction_of(held->entry.flags);
	/* A multi-receive buffer must not be released before any of its messages is announced. */
	if (held->peer == ANY_PEER && op && is_receive(op->flags) && !(op->flags & FI_MULTI_RECV))
		held->peer = held->source;
	if (op) {
		if (!is_receive(op->flags))
			release_made_up_before(cq, op, now);
		if (op->has_fault && op->fault.error) {
			owed_error = counter_for(op->endpoint, op->flags);
			turn_into_error(cq, held, op);
		}
		if (pending_ends_with(op, held->entry.flags)) {
			pending_complete(op);
			held->op = op;
		}
	}
	make_ready(cq, held, now);
	pending_unlock(cq->table);
	if (owed_error) {
		counter_add_error(owed_error);
		/* Last, because until then a waiter looks at the counter often. */
		ORDERED_ADD(&owed_error->due_to_fail, -1);
	}
	return true;
}

static __attribute__((noinline)) void move_entry(const struct cq_state *cq, struct entries entries,
						 size_t to, size_t from)
{
	char *buffer = entries.buffer;

	memcpy(buffer + to * cq->entry_size, buffer + from * cq->entry_size, cq->entry_size);
	if (entries.sources)
		entries.sources[to] = entries.sources[from];
}

/* If the entry is that of a post of lfi's own, it lets go of the lock. */
static __attribute__((noinline, cold)) bool swallow_own(struct cq_state *cq,
							const struct fi_cq_tagged_entry *entry)
{
	if (!pending_ends_own(entry->op_context, false))
		return false;
	pending_unlock(cq->table);
	return true;
}

/* Whether entry @index stays in the program's buffer. */
static ALWAYS_INLINE bool admit(struct cq_state *cq, struct entries entries, size_t index,
				bool may_pass)
{
	const size_t size = cq->entry_size;
	/* Every format begins as the tagged one does. */
	const struct fi_cq_tagged_entry *entry =
		(const void *)((const char *)entries.buffer + index * size);
	const uint64_t flags = size > sizeof(struct fi_cq_entry) ? entry->flags : 0;
	struct pending_op *op;

	pending_lock(cq->table);
	op = pending_match(cq, entry->op_context, flags,
			   size == sizeof(*entry) ? &entry->tag : NULL);
	if (!op) {
		if (unlikely(RELAXED_LOAD(&cq->has_own_posts)) && swallow_own(cq, entry))
			return false;
	} else if (is_receive(op->flags)) {
		if (op->is_watched)
			pending_watcher->arrived(op, entry, size);
		if (op->endpoint->has_receive_rules)
			pending_judge(op, entry, size,
				      entries.sources ? &entries.sources[index] : NULL);
	}
	if (unlikely(!may_pass || cq->held_count || (op && op->has_fault)) &&
	    hold(cq, entries, index, op))
		return false;
	if (op && pending_ends_with(op, flags))
		pending_retire(op, END_COMPLETED);
	pending_unlock(cq->table);
	return true;
}

static __attribute__((noinline)) size_t admit_all(struct cq_state *cq, struct entries entries,
						  size_t count, bool may_pass)
{
	size_t passed = 0;

	for (size_t i = 0; i < count; i++) {
		if (!admit(cq, entries, i, may_pass)) {
			may_pass = false;
			continue;
		}
		if (unlikely(passed != i))
			move_entry(cq, entries, passed, i);
		passed++;
	}
	return passed;
}

/* A program that waits for a message finds it alone, and should not pay for the loop. */
size_t queue_admit(struct cq_state *cq, struct entries entries, size_t count, bool may_pass)
{
	if (count == 1 && may_pass)
		return admit(cq, entries, 0, true);
	return admit_all(cq, entries, count, may_pass);
}

bool queue_reserve(struct cq_state *cq, size_t count)
{
	pending_lock(cq->table);
	for (const struct held *held = cq->spare; held && count; held = held->next)
		count--;
	while (count && add_spare(cq))
		count--;
	pending_unlock(cq->table);
	return !count;
}

bool queue_make_up(struct pending_op *op, int32_t error)
{
	struct cq_state *cq = op->cq;
	const bool waits_in_line = op->stage == STAGE_COMPLETED && !is_receive(op->flags);
	struct held *held = queue_is_full(cq) ? NULL : claim(cq, op);

	if (!held)
		return false;
	held->entry = (struct fi_cq_tagged_entry){ .op_context = op->context,
						   .flags = op->flags,
						   .tag = op->tag };
	held->error = error;
	held->op = op;
	pending_complete(op);
	if (waits_in_line) {
		insert_after(&cq->made_up, cq->made_up.last, held);
	} else {
		const uint64_t now = clock_monotonic();

		release_made_up(cq, false, now);
		make_ready(cq, held, now);
	}
	return true;
}

/* Returns the time, or 0 if nothing is held, which spares the clock. The lock is held. */
static uint64_t catch_up(struct cq_state *cq, bool was_read)
{
	const uint64_t now = cq->held_count ? clock_monotonic() : 0;

	release_made_up(cq, was_read, now);
	return now;
}

static struct held *first_due(const struct cq_state *cq, uint64_t now)
{
	return cq->ready.first && cq->ready.first->due_ns <= now ? cq->ready.first : NULL;
}

/* The program gets the first of the ready completions. */
static void hand_over(struct cq_state *cq, uint64_t now)
{
	struct held *held = unlink_held(&cq->ready, cq->ready.first);

	if (held->note_hold)
		held->note_hold(held->held_by, now - held->seen_ns);
	if (held->op)
		pending_retire(held->op, END_COMPLETED);
	give_back(cq, held);
}

uint64_t queue_next_due(struct cq_state *cq)
{
	uint64_t due_ns = 0;

	pending_lock(cq->table);
	if (!first_due(cq, catch_up(cq, false))) {
		due_ns = cq->made_up.first ? cq->made_up.first->seen_ns + PATIENCE_NS : NEVER;
		if (cq->ready.first && cq->ready.first->due_ns < due_ns)
			due_ns = cq->ready.first->due_ns;
	}
	pending_unlock(cq->table);
	return due_ns;
}

ssize_t queue_take(struct cq_state *cq, struct entries entries, size_t count,
		   bool provider_has_error)
{
	const struct held *held;
	size_t taken = 0;
	ssize_t result;
	uint64_t now;

	pending_lock(cq->table);
	now = catch_up(cq, true);
	for (; (held = first_due(cq, now)) && !held->error && taken < count; taken++) {
		memcpy((char *)entries.buffer + taken * cq->entry_size, &held->entry,
		       cq->entry_size);
		if (entries.sources)
			entries.sources[taken] = held->source;
		hand_over(cq, now);
	}
	if (taken || (held && !held->error))
		result = (ssize_t)taken;
	else if (held || (provider_has_error && !cq->ready.first))
		result = -FI_EAVAIL;
	else
		result = -FI_EAGAIN;
	pending_unlock(cq->table);
	return result;
}

ssize_t queue_take_error(struct cq_state *cq, struct held *error)
{
	const struct held *held;
	ssize_t result;
	uint64_t now;

	pending_lock(cq->table);
	now = catch_up(cq, false);
	held = first_due(cq, now);
	result = held && held->error ? 1 : cq->ready.first ? -FI_EAGAIN : 0;
	if (result == 1) {
		*error = *held;
		hand_over(cq, now);
	}
	pending_unlock(cq->table);
	return result;
}

void queue_note_real_error(struct cq_state *cq, const struct fi_cq_err_entry *error,
			   struct error_chunk *note)
{
	const int code = note->error;
	struct pending_op *op;

	pending_lock(cq->table);
	op = pending_match(cq, error->op_context, error->flags, &error->tag);
	/* shm of libfabric 1.15 reports a cancelled tagged receive as untagged. */
	if (!op && code == FI_ECANCELED && (error->flags & FI_MSG))
		op = pending_match(cq, error->op_context, (error->flags & ~FI_MSG) | FI_TAGGED,
				   &error->tag);
	if (op)
		note_with_post(note, op);
	else
		error_note(note, NULL);
	if (op && (code == FI_ECANCELED || pending_ends_with(op, error->flags)))
		pending_retire(op, code == FI_ENOMSG && (op->flags & FI_PEEK) ? END_NO_MESSAGE
									      : END_COMPLETED);
	pending_unlock(cq->table);
}

static void discard_from(struct cq_state *cq, struct held_list *list,
			 const struct endpoint_state *endpoint)
{
	for (struct held *held = list->first, *next; held; held = next) {
		next = held->next;
		if (held->endpoint == endpoint)
			give_back(cq, unlink_held(list, held));
	}
}

void queue_discard(struct cq_state *cq, const struct endpoint_state *endpoint)
{
	discard_from(cq, &cq->ready, endpoint);
	discard_from(cq, &cq->made_up, endpoint);
}

static void free_all(struct held *held)
{
	for (struct held *next; held; held = next) {
		next = held->next;
		free(held);
	}
}

/* Only a shared receive context, which outlives the CQs that it completes on, has any left. */
void queue_free(struct cq_state *cq)
{
	pending_lock(cq->table);
	while (cq->ready.first) {
		struct held *held = unlink_held(&cq->ready, cq->ready.first);

		if (held->op)
			pending_retire(held->op, END_ABANDONED);
		give_back(cq, held);
	}
	pending_unlock(cq->table);
	free_all(cq->made_up.first);
	free_all(cq->spare);
}
