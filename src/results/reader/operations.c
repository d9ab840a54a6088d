#include "results/reader/operations.h"

#include <search.h>
#include <stdlib.h>

#include "results/reader/array.h"
#include "results/reader/endpoints.h"
#include "results/reader/timeline.h"

/* How many posts with one context are held against a completion's tag. */
#define MOST_TWINS 64
#define TRANSMIT_FLAGS (FI_SEND | FI_READ | FI_WRITE | FI_COLLECTIVE)
#define REMOTE_FLAGS (FI_REMOTE_READ | FI_REMOTE_WRITE)

struct open_post {
	struct operation operation;
	struct open_post *next;
	bool may_be_silent; /* so a later post with its context shows that it is over */
};

/* The open posts that a completion's queue, context and direction do not tell apart. */
struct twins {
	uint64_t queue; /* 0 if it is not known */
	uint64_t context;
	bool receives;
	bool is_doubtful;
	struct open_post *first, *last;
};

struct pairing {
	const struct process *process;
	operation_fn *visit;
	void *data;
	void *twin_tree;
	struct open_post *spare;
	uint32_t lane_count;
	bool *is_closed; /* for each endpoint */
};

static bool find_field(const struct timeline_entry *entry, enum field field, uint64_t *value)
{
	const struct field_info *wanted = &field_infos[field];

	for (size_t i = 0; i < entry->shape->field_count; i++) {
		const struct field_info *info = entry->shape->fields[i];

		if (info->style == wanted->style && !strcmp(info->label, wanted->label)) {
			*value = entry->event.values[i];
			return true;
		}
	}
	return false;
}

static uint64_t field_of(const struct timeline_entry *entry, enum field field)
{
	uint64_t value = 0;

	find_field(entry, field, &value);
	return value;
}

static int compare_twins(const void *left, const void *right)
{
	const struct twins *a = left, *b = right;

	return COMPARE(a->context, b->context) ?: COMPARE(a->queue, b->queue)
		       ?: COMPARE(a->receives, b->receives);
}

/* @before is the one before it, or NULL for the first. */
static void end_post(struct pairing *pairing, struct twins *twins, struct open_post *before)
{
	struct open_post **link = before ? &before->next : &twins->first, *post = *link;

	pairing->visit(pairing->data, &post->operation);
	*link = post->next;
	if (twins->last == post)
		twins->last = before;
	post->next = pairing->spare;
	pairing->spare = post;
}

static void forget_if_empty(struct pairing *pairing, struct twins *twins)
{
	if (twins->first)
		return;
	tdelete(twins, &pairing->twin_tree, compare_twins);
	free(twins);
}

static bool is_closed(const struct pairing *pairing, const struct open_post *post)
{
	const struct endpoint_chunk *endpoint = post->operation.endpoint;

	return endpoint && pairing->is_closed[endpoint - pairing->process->endpoints];
}

/* NULL if there are none. */
static struct twins *find_twins(struct pairing *pairing, const struct twins *key)
{
	struct twins **found = tfind(key, &pairing->twin_tree, compare_twins);
	struct twins *twins = found ? *found : NULL;

	while (twins && twins->first && is_closed(pairing, twins->first))
		end_post(pairing, twins, NULL);
	if (!twins || twins->first)
		return twins;
	forget_if_empty(pairing, twins);
	return NULL;
}

static struct twins *add_twins(struct pairing *pairing, const struct twins *key)
{
	struct twins *twins = malloc(sizeof(*twins));

	if (!twins)
		return NULL;
	*twins = *key;
	if (tsearch(twins, &pairing->twin_tree, compare_twins))
		return twins;
	free(twins);
	return NULL;
}

static bool open_post(struct pairing *pairing, const struct twins *key,
		      const struct operation *operation, bool may_be_silent)
{
	struct twins *twins = find_twins(pairing, key) ?: add_twins(pairing, key);
	struct open_post *post;
	uint32_t lane;

	if (!twins)
		return false;
	if (twins->first && twins->first == twins->last && twins->first->may_be_silent) {
		twins->is_doubtful |= !(twins->first->operation.flags & FI_PEEK);
		end_post(pairing, twins, NULL);
	}
	post = pairing->spare ?: malloc(sizeof(*post));
	if (!post)
		return false;
	lane = pairing->spare ? post->operation.lane : pairing->lane_count++;
	pairing->spare = pairing->spare ? post->next : NULL;
	*post = (struct open_post){ *operation, NULL, may_be_silent };
	post->operation.lane = lane;
	*(twins->last ? &twins->last->next : &twins->first) = post;
	twins->last = post;
	return true;
}

static struct operation describe_post(const struct process *process,
				      const struct timeline_entry *entry,
				      const struct op_info *info)
{
	const struct event *event = &entry->event;
	struct operation operation = {
		.end = OPERATION_UNENDED,
		.tid = event->tid,
		.info = info,
		.endpoint = endpoint_at(process, field_of(entry, FIELD_fid), event->time_ns),
		.number = entry->number,
		.posted_ns = event->time_ns,
		.returned_ns = event->time_ns + event->duration_ns,
		.context = field_of(entry, FIELD_context),
		.bytes = field_of(entry, FIELD_bytes),
		.peer = NO_FI_ADDR,
		.tag = field_of(entry, FIELD_tag),
		.ignore = field_of(entry, FIELD_ignore),
		.flags = field_of(entry, FIELD_post_flags),
	};

	find_field(entry, FIELD_peer, &operation.peer);
	operation.has_data = find_field(entry, FIELD_data, &operation.data) &&
			     (!(info->field_set & BIT(FIELD_post_flags)) ||
			      (operation.flags & FI_REMOTE_CQ_DATA));
	return operation;
}

static bool add_post(struct pairing *pairing, const struct timeline_entry *entry,
		     const struct op_info *info)
{
	static const struct endpoint_chunk unknown;
	struct operation operation = describe_post(pairing->process, entry, info);
	const struct endpoint_chunk *endpoint = operation.endpoint ?: &unknown;
	const bool receives = info->traits & OP_RECV, is_probe = operation.flags & FI_PEEK;
	const struct twins key = { .queue = receives ? endpoint->receive_queue
						     : endpoint->transmit_queue,
				   .context = operation.context,
				   .receives = receives };
	const bool is_selective = endpoint->flags & (receives ? RECORDED_SELECTIVE_RECEIVES
							      : RECORDED_SELECTIVE_TRANSMITS);
	const bool has_flags = info->field_set & BIT(FIELD_post_flags);

	if ((info->traits & OP_INJECT) || (operation.flags & FI_MULTI_RECV) ||
	    (is_selective && has_flags && !is_probe && !(operation.flags & FI_COMPLETION))) {
		operation.end = OPERATION_SILENT;
		pairing->visit(pairing->data, &operation);
		return true;
	}
	return open_post(pairing, &key, &operation,
			 is_probe || !key.queue || (is_selective && !has_flags));
}

static bool may_complete(const struct operation *post, const struct operation_completion *entry)
{
	const bool is_tagged = post->info->family == FAMILY_tagged;

	if (!(post->info->traits & OP_RECV) || !(entry->flags & (FI_TAGGED | FI_MSG)) ||
	    entry->result)
		return true;
	if (is_tagged != !!(entry->flags & FI_TAGGED))
		return false;
	return !is_tagged || !(post->endpoint && (post->endpoint->flags & RECORDED_TAGS)) ||
	       !((post->tag ^ entry->tag) & ~post->ignore);
}

/* The oldest that fits gets it, as in the library's own table. False if none does. */
static bool complete(struct pairing *pairing, struct twins *twins,
		     const struct operation_completion *completion)
{
	struct open_post *post = twins->first, *before = NULL, *found = NULL, *before_found = NULL;

	for (int i = 0; post && i < MOST_TWINS; i++, before = post, post = post->next) {
		if (!may_complete(&post->operation, completion))
			continue;
		if (found)
			break;
		found = post;
		before_found = before;
	}
	twins->is_doubtful |= post != NULL;
	if (!found)
		return false;
	found->operation.end = OPERATION_COMPLETED;
	found->operation.is_doubtful = twins->is_doubtful;
	found->operation.completion = *completion;
	end_post(pairing, twins, before_found);
	forget_if_empty(pairing, twins);
	return true;
}

static struct twins *find_posts(struct pairing *pairing, const struct timeline_entry *entry,
				bool receives)
{
	struct twins key = { .queue = field_of(entry, FIELD_fid),
			     .context = field_of(entry, FIELD_context),
			     .receives = receives };
	struct twins *twins = find_twins(pairing, &key);

	key.queue = 0;
	return twins ?: find_twins(pairing, &key);
}

static void add_completion(struct pairing *pairing, const struct timeline_entry *entry)
{
	const struct operation_completion completion = {
		.time_ns = entry->event.time_ns,
		.flags = field_of(entry, FIELD_post_flags),
		.bytes = field_of(entry, FIELD_bytes),
		.tag = field_of(entry, FIELD_tag),
		.data = field_of(entry, FIELD_cq_data),
		.result = entry->event.result,
		.tid = entry->event.tid,
		.has_data = entry->event.marks & MARK_HAS_DATA,
	};
	const bool receives = completion.flags & (FI_RECV | REMOTE_FLAGS);
	struct twins *twins, *others = NULL;

	/* A peer's RMA, unless it has used up a receive. */
	if (receives && !(completion.flags & FI_RECV) && !field_of(entry, FIELD_context))
		return;
	twins = find_posts(pairing, entry, receives);
	if (!receives && !(completion.flags & TRANSMIT_FLAGS))
		others = find_posts(pairing, entry, true);
	if (twins && others)
		twins->is_doubtful = others->is_doubtful = true;
	if (!twins || (others && others->first->operation.number < twins->first->operation.number))
		twins = others;
	if (!twins || !complete(pairing, twins, &completion))
		pairing->visit(pairing->data, &(struct operation){ .end = OPERATION_UNPOSTED,
								   .completion = completion });
}

static bool add_entry(struct pairing *pairing, const struct timeline_entry *entry)
{
	const struct event *event = &entry->event;
	const struct endpoint_chunk *closed;
	const struct op_info *info;

	if (event->op == RECORD_COMPLETION) {
		add_completion(pairing, entry);
		return true;
	}
	info = event->result ? NULL : op_info_named(entry->shape->name, event->op);
	if (info && (info->traits & (OP_POST | OP_COLLECTIVE)))
		return add_post(pairing, entry, info);
	closed = info == &op_infos[OP_setup_close]
			 ? endpoint_at(pairing->process, field_of(entry, FIELD_fid), event->time_ns)
			 : NULL;
	if (closed)
		pairing->is_closed[closed - pairing->process->endpoints] = true;
	return true;
}

static void end_all(struct pairing *pairing)
{
	while (pairing->twin_tree) {
		struct twins *twins = *(struct twins **)pairing->twin_tree;

		while (twins->first)
			end_post(pairing, twins, NULL);
		forget_if_empty(pairing, twins);
	}
	for (struct open_post *post = pairing->spare, *next; post; post = next) {
		next = post->next;
		free(post);
	}
	free(pairing->is_closed);
}

bool operations_read(struct recording *recording, const struct process *process,
		     operation_fn *visit, void *data, bool *is_whole)
{
	struct pairing pairing = { .process = process,
				   .visit = visit,
				   .data = data,
				   .is_closed = calloc(process->endpoint_count + 1, sizeof(bool)) };
	const struct ring_progress earlier = recording->progress;
	struct timeline timeline = { 0 };
	struct timeline_entry entry;
	bool has_memory = pairing.is_closed;

	recording->progress = (struct ring_progress){ 0 };
	timeline_add(&timeline, recording);
	while (has_memory && timeline_next(&timeline, &entry))
		has_memory = add_entry(&pairing, &entry);
	end_all(&pairing);
	has_memory &= !timeline.out_of_memory;
	*is_whole = has_memory && !recording->failure &&
		    recording->progress.whole == recording->ring.head;
	recording->progress = earlier;
	timeline_free(&timeline);
	return has_memory;
}

const struct process_route *operation_route(const struct process *process,
					    const struct operation *operation)
{
	const struct endpoint_chunk *endpoint = operation->endpoint;

	if (!endpoint || (operation->flags & FI_MULTICAST) ||
	    (operation->info->traits & OP_COLLECTIVE))
		return NULL;
	/* Then a receive's source is ignored, but a connection has only one. */
	if ((operation->info->traits & OP_RECV) && !(endpoint->flags & RECORDED_DIRECTED))
		return endpoint_route(process, endpoint, NO_FI_ADDR);
	return endpoint_route(process, endpoint, operation->peer)
		       ?: endpoint_route(process, endpoint, NO_FI_ADDR);
}
