#include "results/reader/matching.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "results/reader/array.h"

/* Each thread has a stopwatch of its own. */
#define THREADS_APART_NS (5 * NS_PER_US)

struct end_list {
	struct message_end *items;
	size_t count;
};

struct matching {
	const struct messages *messages;
	bool knows_all_sends;
	match_fn *visit;
	void *data;
};

static int by_destination(const void *left, const void *right)
{
	const struct message_end *a = left, *b = right;

	return COMPARE((uintptr_t)a->to, (uintptr_t)b->to) ?: COMPARE(a->is_tagged, b->is_tagged)
		       ?: COMPARE(a->tag, b->tag);
}

static int by_side(const void *left, const void *right)
{
	const struct message_end *a = left, *b = right;

	return by_destination(a, b) ?: COMPARE(a->role != ROLE_SEND, b->role != ROLE_SEND);
}

static int by_source(const void *left, const void *right)
{
	const struct message_end *a = left, *b = right;

	return COMPARE((uintptr_t)a->from, (uintptr_t)b->from);
}

static int by_source_and_order(const void *left, const void *right)
{
	const struct message_end *a = left, *b = right;

	return by_source(a, b) ?: COMPARE(a->number, b->number);
}

static int by_data(const void *left, const void *right)
{
	const struct message_end *a = left, *b = right;

	return COMPARE(a->data, b->data);
}

static int by_data_and_source(const void *left, const void *right)
{
	return by_data(left, right) ?: by_source(left, right);
}

static void sort(struct end_list list, int (*compare)(const void *, const void *))
{
	if (list.count > 1)
		qsort(list.items, list.count, sizeof(*list.items), compare);
}

/* Takes from the front of @list those that equal @key. */
static struct end_list take(struct end_list *list, const struct message_end *key,
			    int (*compare)(const void *, const void *))
{
	struct end_list taken = { list->items, 0 };

	while (taken.count < list->count && !compare(&list->items[taken.count], key))
		taken.count++;
	list->items += taken.count;
	list->count -= taken.count;
	return taken;
}

/* How many of the sorted @list are less than @key, or with @limit 1 no greater. */
static size_t count_before(struct end_list list, const struct message_end *key, int limit)
{
	size_t low = 0, high = list.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (by_data(&list.items[middle], key) < limit)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Gives a receive from any source the only one that it can have had. MPIs send a rank as data. */
static void find_sources(struct end_list sends, struct end_list receives)
{
	bool has_one_source = true, all_have_data = true;
	size_t taken = 0, nameless = 0;

	for (size_t i = 0; i < receives.count; i++) {
		taken += receives.items[i].role == ROLE_RECEIVE;
		nameless += !receives.items[i].from;
	}
	/* A sender that has left no file would show here. */
	if (!nameless || !taken || taken != sends.count)
		return;
	for (size_t i = 0; i < sends.count; i++) {
		has_one_source &= sends.items[i].from == sends.items->from;
		all_have_data &= sends.items[i].has_data;
	}
	sort(sends, by_data_and_source);
	for (size_t i = 0; i < receives.count; i++) {
		struct message_end *receive = &receives.items[i];
		size_t first = 0, end = sends.count;

		if (receive->from || receive->role != ROLE_RECEIVE ||
		    !(has_one_source || (all_have_data && receive->has_data)))
			continue;
		if (!has_one_source) {
			first = count_before(sends, receive, 0);
			end = count_before(sends, receive, 1);
		}
		if (first < end && sends.items[first].from == sends.items[end - 1].from)
			receive->from = sends.items[first].from;
	}
}

/* Whether the provider has got them in the order of their records, and must keep that. */
static bool is_in_order(struct end_list list)
{
	for (size_t i = 1; i < list.count; i++) {
		const struct message_end *a = &list.items[i - 1], *b = &list.items[i];

		if (!(b->from->flags & b->to->flags & RECORDED_ORDERED) ||
		    (a->role == ROLE_SEND && a->peer != b->peer) ||
		    (a->tid != b->tid && a->returned_ns + THREADS_APART_NS > b->posted_ns))
			return false;
	}
	return true;
}

static bool may_be_pair(const struct job *job, const struct message_end *send,
			const struct message_end *receive)
{
	const bool has_one_clock =
		job->processes[send->process].host == job->processes[receive->process].host;

	return (send->bytes == receive->bytes || !(receive->to->flags & RECORDED_SIZES)) &&
	       (send->data == receive->data || !send->has_data || !receive->has_data) &&
	       (send->posted_ns <= receive->completed_ns || !has_one_clock);
}

/* Both are of one source, and in order. The receives from number @limit on are not certain. */
static void match_stream(const struct matching *matching, struct end_list sends,
			 struct end_list receives, uint64_t limit)
{
	const struct job *job = matching->messages->job;
	size_t count = 0;

	while (count < receives.count && receives.items[count].role == ROLE_RECEIVE &&
	       receives.items[count].number < limit)
		count++;
	/* The ring of a running sender may have been read before that of its receiver. */
	if (!is_in_order(sends) || !is_in_order(receives) ||
	    (count > sends.count && job->processes[sends.items->process].state != PROCESS_RUNNING))
		return;
	count = MIN(count, sends.count);
	/* One pair that does not fit shows that something was missed. */
	for (size_t i = 0; i < count; i++) {
		if (!may_be_pair(job, &sends.items[i], &receives.items[i]))
			return;
	}
	for (size_t i = 0; i < count; i++)
		matching->visit(matching->data, &sends.items[i], &receives.items[i]);
}

/* The number of the first receive that may have taken a message from any source. */
static uint64_t find_limit(const struct message_party *party, const struct message_end *key,
			   struct end_list nameless)
{
	uint64_t limit = nameless.count ? nameless.items->number : UINT64_MAX;

	for (size_t i = 0; key->is_tagged && i < party->vague_count; i++) {
		const struct vague_receive *vague = &party->vague[i];

		if (vague->to == key->to && !((vague->tag ^ key->tag) & ~vague->ignore))
			limit = MIN(limit, vague->number);
	}
	if (party->has_lost[key->is_tagged] || (party->has_threads && limit != UINT64_MAX))
		return 0;
	return limit;
}

/* All are for one endpoint, and have one tag. */
static void match_tag(const struct matching *matching, struct end_list sends,
		      struct end_list receives)
{
	const struct message_end key = *receives.items;
	uint64_t limit;

	if (matching->knows_all_sends)
		find_sources(sends, receives);
	sort(sends, by_source_and_order);
	sort(receives, by_source_and_order);
	limit = find_limit(&matching->messages->parties[key.process], &key,
			   take(&receives, &(struct message_end){ .from = NULL }, by_source));
	while (sends.count && receives.count) {
		const struct message_end *first =
			by_source(sends.items, receives.items) < 0 ? sends.items : receives.items;
		const struct end_list sent = take(&sends, first, by_source);
		const struct end_list received = take(&receives, first, by_source);

		if (sent.count)
			match_stream(matching, sent, received, limit);
	}
}

static bool knows_all_sends(const struct messages *messages)
{
	const struct job *job = messages->job;
	size_t rank_count = 0;

	for (size_t i = 0; i < job->process_count; i++)
		rank_count += job->processes[i].rank >= 0 &&
			      (!i || job->processes[i].rank != job->processes[i - 1].rank);
	for (size_t i = 0; i < job->process_count; i++) {
		if (!messages->parties[i].was_read || messages->parties[i].is_unsure ||
		    job->processes[i].job_size > rank_count)
			return false;
	}
	return !messages->has_other_sends;
}

void messages_match(struct messages *messages, match_fn *visit, void *data)
{
	const struct matching matching = { messages, knows_all_sends(messages), visit, data };
	struct end_list rest = { messages->ends, messages->has_borrowed ? 0 : messages->end_count };

	sort(rest, by_side);
	while (rest.count) {
		struct end_list group = take(&rest, rest.items, by_destination), sends;

		if (group.items->role != ROLE_SEND)
			continue;
		sends = take(&group, group.items, by_side);
		if (group.count)
			match_tag(&matching, sends, group);
	}
}
