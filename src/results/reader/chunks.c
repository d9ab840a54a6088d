/* One function, and one row, for each type of chunk. */
#include <stdlib.h>
#include <string.h>

#include "base/heap.h"
#include "results/reader/array.h"
#include "results/reader/endpoints.h"
#include "results/reader/error_chunks.h"
#include "results/reader/findings.h"
#include "results/reader/profile_chunks.h"
#include "results/reader/setup_chunks.h"
#include "results/reader/traffic.h"
#include "results/reader/view.h"

#define CAUSE_RULE "it is damaged: a chunk names a rule that does not precede it"

#define MAX_MASK_WORDS ((UINT16_MAX + 1) / 64)

static const char *add_process(struct process_draft *draft, const struct chunk_view *view)
{
	struct process *process = &draft->process;
	const char **const members[] = { &process->program, &process->host, &process->boot_id,
					 &process->run_id, &process->command };

	if (process->program)
		return "it is damaged: it describes two processes";
	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		*members[i] = job_string(draft->job, view->strings[i]);
		if (!*members[i])
			return CAUSE_NO_MEMORY;
	}
	return NULL;
}

static const char *add_rule(struct process_draft *draft, const struct chunk_view *view)
{
	const size_t name = strlen(view->strings[0]) + 1, place = strlen(view->strings[1]) + 1;
	const size_t actions = strlen(view->strings[2]) + 1, keys = strlen(view->strings[3]) + 1;
	struct draft_rule *rule;

	if (view->rule.index != draft->rule_count)
		return CAUSE_ORDER;
	rule = ARRAY_APPEND(draft->rules, draft->rule_count);
	if (!rule)
		return CAUSE_NO_MEMORY;
	rule->chunk = view->rule;
	rule->offset = draft->offset;
	rule->name = heap_resize(NULL, 1, name + place + actions + keys);
	if (!rule->name)
		return CAUSE_NO_MEMORY;
	memcpy(rule->name, view->strings[0], name);
	rule->place = memcpy(rule->name + name, view->strings[1], place);
	rule->actions = memcpy(rule->name + name + place, view->strings[2], actions);
	rule->keys = memcpy(rule->name + name + place + actions, view->strings[3], keys);
	return NULL;
}

static const char *add_channel(struct process_draft *draft, const struct chunk_view *view)
{
	struct job_channel *channel;

	if (view->channel.index != draft->channel_count)
		return CAUSE_ORDER;
	channel = ARRAY_APPEND(draft->channels, draft->channel_count);
	if (!channel)
		return CAUSE_NO_MEMORY;
	channel->provider = job_string(draft->job, view->strings[0]);
	channel->endpoint = job_string(draft->job, view->strings[1]);
	if (*view->strings[1])
		draft->process.inbox.untracked |= ~view->channel.tracked_receives;
	return channel->provider && channel->endpoint ? NULL : CAUSE_NO_MEMORY;
}

static const char *add_counts(struct process_draft *draft, const struct chunk_view *view)
{
	const struct counts_chunk *counts = &view->counts;
	struct outcomes outcomes = { .again = counts->again,
				     .errors = counts->errors,
				     .injected = counts->injected,
				     .bytes = counts->bytes,
				     .total_ns = counts->total_ns };
	struct draft_op *op;

	if (counts->channel >= draft->channel_count)
		return CAUSE_CHANNEL;
	if (counts->buckets > SIZE_BUCKETS || counts->buckets > view->tail_size / sizeof(uint64_t))
		return "it is damaged: a histogram is longer than its chunk";
	if (!memchr(counts->op_name, '\0', sizeof(counts->op_name)))
		return CAUSE_STRING;
	op = draft_find_op(draft, counts->channel, counts->op);
	if (!op)
		op = draft_add_op(draft, counts->channel, counts->op, counts->op_name);
	if (!op)
		return CAUSE_NO_MEMORY;
	if (strcmp(op->name, counts->op_name) != 0)
		return "it is damaged: two ops have one number";
	for (size_t i = 0; i < counts->buckets; i++) {
		outcomes.ok += tail_word(view, i);
		op->sizes[i] += tail_word(view, i);
	}
	op->has_size |= counts->buckets > 1;
	outcomes_add(&op->outcomes, &outcomes);
	return NULL;
}

static const char *add_coverage(struct process_draft *draft, const struct chunk_view *view)
{
	if (view->coverage.channel >= draft->channel_count)
		return CAUSE_CHANNEL;
	if (view->coverage.rule >= draft->rule_count)
		return CAUSE_RULE;
	for (uint32_t i = 0; i < view->tail_size / sizeof(uint64_t) && i < MAX_MASK_WORDS; i++) {
		struct draft_coverage *mask = ARRAY_APPEND(draft->coverage, draft->coverage_count);

		if (!mask)
			return CAUSE_NO_MEMORY;
		*mask = (struct draft_coverage){ view->coverage.rule, view->coverage.channel, i,
						 tail_word(view, i) };
	}
	return NULL;
}

static const char *add_objects(struct process_draft *draft, const struct chunk_view *view)
{
	struct process_objects *objects;

	if (view->objects.channel >= draft->channel_count)
		return CAUSE_CHANNEL;
	if (!view->objects.opened && !view->objects.closed && !view->objects.busy)
		return NULL;
	objects = ARRAY_APPEND(draft->process.objects, draft->process.object_count);
	if (!objects)
		return CAUSE_NO_MEMORY;
	*objects = (struct process_objects){ .kind = job_string(draft->job, view->strings[0]),
					     .channel = draft->channels[view->objects.channel],
					     .opened = view->objects.opened,
					     .closed = view->objects.closed,
					     .busy = view->objects.busy };
	return objects->kind ? NULL : CAUSE_NO_MEMORY;
}

static const char *add_warning(struct process_draft *draft, const struct chunk_view *view)
{
	return process_warn(draft->job, &draft->process, view->strings[0]) ? NULL : CAUSE_NO_MEMORY;
}

static const char *add_delays(struct process_draft *draft, const struct chunk_view *view)
{
	struct delays *delays;

	if (view->delays.rule >= draft->rule_count)
		return CAUSE_RULE;
	delays = &draft->rules[view->delays.rule].delays;
	delays->asked_ns = view->delays.asked_ns;
	if (!times_add_tail(&delays->achieved, view->tail, view->tail_size, view->delays.total_ns,
			    view->delays.max_ns))
		return CAUSE_NO_MEMORY;
	return NULL;
}

static const char *add_link(struct process_draft *draft, const struct chunk_view *view)
{
	if (view->link.rule >= draft->rule_count)
		return CAUSE_RULE;
	link_figures_add(&draft->rules[view->link.rule].link, &view->link);
	return NULL;
}

static const char *add_frame(struct job *job, struct origin *origin, const char *text)
{
	struct origin_frame *frame = ARRAY_APPEND(origin->frames, origin->frame_count);
	char *path;

	if (!frame)
		return CAUSE_NO_MEMORY;
	frame->address = strtoull(text, &path, 16);
	if (*path != ' ')
		return "it is damaged: a stack frame makes no sense";
	frame->path = job_string(job, path + 1);
	return frame->path ? NULL : CAUSE_NO_MEMORY;
}

static const char *add_origin(struct process_draft *draft, const struct chunk_view *view)
{
	const char *text = view->strings[0], *cause = NULL;
	struct origin *origin;

	if (view->origin.rule >= draft->rule_count)
		return CAUSE_RULE;
	origin = &draft->rules[view->origin.rule].origin;
	if (origin->op || !view->tail_size)
		return NULL;
	origin->op = job_string(draft->job, text);
	if (!origin->op)
		return CAUSE_NO_MEMORY;
	for (uint32_t i = 0; !cause && i < view->origin.frames; i++) {
		text += strlen(text) + 1;
		if (!memchr(text, '\0', view->tail_size - (size_t)(text - view->tail)))
			return CAUSE_STRING;
		cause = add_frame(draft->job, origin, text);
	}
	return cause;
}

static const struct {
	add_chunk_fn *add;
	size_t string_count;
} chunk_types[] = {
	[CHUNK_PROCESS] = { add_process, 5 },	  [CHUNK_RULE] = { add_rule, 4 },
	[CHUNK_CHANNEL] = { add_channel, 2 },	  [CHUNK_COUNTS] = { add_counts, 0 },
	[CHUNK_COVERAGE] = { add_coverage, 0 },	  [CHUNK_OBJECTS] = { add_objects, 1 },
	[CHUNK_WARNING] = { add_warning, 1 },	  [CHUNK_DELAYS] = { add_delays, 0 },
	[CHUNK_ORIGIN] = { add_origin, 1 },	  [CHUNK_SHAPE] = { add_shape, 1 },
	[CHUNK_TRACKING] = { add_tracking, 0 },	  [CHUNK_PENDING] = { add_pending, 0 },
	[CHUNK_LATENCIES] = { add_latencies, 0 }, [CHUNK_PEER] = { add_peer, 1 },
	[CHUNK_NAME] = { add_name, 1 },		  [CHUNK_LINEAGE] = { add_lineage, 1 },
	[CHUNK_LIBRARY] = { add_library, 0 },	  [CHUNK_DOMAIN] = { add_domain, 4 },
	[CHUNK_REFUSAL] = { add_refusal, 0 },	  [CHUNK_ERROR] = { add_error, 1 },
	[CHUNK_COUNTER] = { add_counter, 0 },	  [CHUNK_REGISTRATIONS] = { add_registrations, 0 },
	[CHUNK_THREAD] = { add_thread, 0 },	  [CHUNK_MODULE] = { add_module, 1 },
	[CHUNK_STACK] = { add_stack, 0 },	  [CHUNK_AWAITED] = { add_awaited, 0 },
	[CHUNK_LINK] = { add_link, 0 },		  [CHUNK_FINDING] = { add_finding, 3 },
	[CHUNK_ENDPOINT] = { add_endpoint, 0 },
};

bool chunk_is_known(uint16_t type)
{
	return type < ARRAY_SIZE(chunk_types) && chunk_types[type].add;
}

/* Strings that an older writer did not have read as empty. */
static bool split_strings(struct chunk_view *view, size_t count)
{
	size_t offset = 0;

	for (size_t i = 0; i < count; i++) {
		view->strings[i] = "";
		if (offset == view->tail_size)
			continue;
		view->strings[i] = view->tail + offset;
		offset += strnlen(view->strings[i], view->tail_size - offset) + 1;
		if (offset > view->tail_size)
			return false;
	}
	return true;
}

const char *draft_add_chunk(struct process_draft *draft, const struct chunk *chunk,
			    const struct chunk *later)
{
	const size_t known_size = offsetof(struct chunk_view, tail);
	struct chunk_view view;

	memset(&view, 0, sizeof(view));
	memcpy(&view, chunk, chunk->fixed_size < known_size ? chunk->fixed_size : known_size);
	view.tail = (const char *)chunk + chunk->fixed_size;
	view.later_tail = (const char *)later + chunk->fixed_size;
	view.tail_size = chunk->size - chunk->fixed_size;
	if (!split_strings(&view, chunk_types[chunk->type].string_count))
		return CAUSE_STRING;
	return chunk_types[chunk->type].add(draft, &view);
}
