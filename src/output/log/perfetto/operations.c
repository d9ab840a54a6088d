/* Each op from its post to its completion, and the counters. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/decode.h"
#include "output/log/perfetto/layers.h"
#include "results/reader/array.h"

enum trace_counter {
	TRACE_SENT,
	TRACE_RECEIVED,
	TRACE_OUTSTANDING,
	TRACE_COUNTER_COUNT
};

struct counter_steps {
	struct counter_step {
		uint64_t time_ns;
		uint64_t change; /* it wraps round to count down */
	} * items;
	size_t count;
};

struct operation_layer {
	struct trace *trace;
	struct trace_group *group;
	struct messages *messages;
	struct counter_steps steps[TRACE_COUNTER_COUNT];
};

struct operation_slice {
	const char *op;
	char id[80];
	uint64_t start_ns, end_ns;
	uint64_t context, bytes, tag;
	bool has_tag;
	const struct process *peer; /* NULL if it is any, or not known */
};

static void add_step(struct operation_layer *layer, enum trace_counter counter, uint64_t time_ns,
		     uint64_t change)
{
	struct counter_steps *steps = &layer->steps[counter];

	if (!change)
		return;
	if (ARRAY_APPEND(steps->items, steps->count))
		steps->items[steps->count - 1] = (struct counter_step){ time_ns, change };
	else
		layer->trace->out_of_memory = true;
}

static void begin_edge(struct operation_layer *layer, const struct operation_slice *slice,
		       enum trace_phase phase, uint64_t time_ns)
{
	char name[80];

	snprintf(name, sizeof(name), "posted %.64s", slice->op);
	trace_begin(layer->trace, layer->group,
		    &(struct trace_event){ phase, name, "op", .time_ns = time_ns });
	fprintf(layer->trace->stream, ", \"id\": \"%" PRIu32 ".%s\"", layer->group->pid, slice->id);
}

/* @outcome is more members of its args. Ops overlap without nesting, so they are asynchronous. */
static void write_slice(struct operation_layer *layer, const struct operation_slice *slice,
			const char *outcome)
{
	FILE *stream = layer->trace->stream;

	begin_edge(layer, slice, PHASE_BEGIN, slice->start_ns);
	fprintf(stream, ", \"args\": {\"len\": %" PRIu64 ", \"context\": \"0x%" PRIx64 "\"",
		slice->bytes, slice->context);
	if (slice->has_tag)
		fprintf(stream, ", \"tag\": \"0x%" PRIx64 "\"", slice->tag);
	if (slice->peer)
		fprintf(stream, ", \"peer\": \"%s\"", process_label(slice->peer).text);
	fprintf(stream, "%s}}", outcome);
	begin_edge(layer, slice, PHASE_END, MAX(slice->start_ns, slice->end_ns));
	fputc('}', stream);
	add_step(layer, TRACE_OUTSTANDING, slice->start_ns, 1);
}

static void write_completed(struct operation_layer *layer, const struct operation *operation)
{
	const struct operation_completion *completion = &operation->completion;
	const struct process_route *route = operation_route(layer->group->process, operation);
	struct operation_slice slice = { .op = operation->info->name,
					 .start_ns = operation->posted_ns,
					 .end_ns = completion->time_ns,
					 .context = operation->context,
					 .bytes = operation->bytes,
					 .tag = operation->tag,
					 .has_tag = operation->info->family == FAMILY_tagged,
					 .peer = route ? route->remote.process : NULL };
	char buffer[128];
	struct text outcome = TEXT_IN(buffer);

	/* A viewer makes a track of each id, so they are used again. */
	snprintf(slice.id, sizeof(slice.id), "%s.%" PRIu32, slice.op, operation->lane);
	if (completion->result) {
		text_add(&outcome, ", \"error\": \"");
		decode_error(&outcome, -(uint64_t)completion->result);
		text_add(&outcome, "\"");
	} else if (completion->flags & FI_RECV) {
		text_add(&outcome, ", \"received\": ");
		text_add_decimal(&outcome, completion->bytes);
	}
	write_slice(layer, &slice, text_string(&outcome));
	add_step(layer, TRACE_OUTSTANDING, completion->time_ns, UINT64_MAX);
}

static int compare_pending(const void *key, const void *pending)
{
	return COMPARE(*(const uint64_t *)key,
		       ((const struct process_pending *)pending)->posted_ns);
}

/* The ring of a running process is read later than its table. */
static bool was_outstanding(const struct process *process, const struct operation *operation)
{
	const struct process_pending *pending =
		process->pending_count
			? bsearch(&operation->posted_ns, process->pending, process->pending_count,
				  sizeof(*pending), compare_pending)
			: NULL;

	return pending && pending->context == operation->context;
}

static void add_operation(void *data, const struct operation *operation)
{
	const struct operation_completion *completion = &operation->completion;
	struct operation_layer *layer = data;

	messages_add(layer->messages, layer->group->process, operation);
	if (operation->flags & FI_PEEK)
		return;
	if (operation->info && (operation->info->traits & (OP_SEND | OP_WRITE)))
		add_step(layer, TRACE_SENT, operation->posted_ns, operation->bytes);
	if (operation->info && (operation->info->traits & OP_READ))
		add_step(layer, TRACE_RECEIVED, completion->time_ns ?: operation->posted_ns,
			 completion->result ? 0 : operation->bytes);
	else if ((completion->flags & FI_RECV) && !completion->result)
		add_step(layer, TRACE_RECEIVED, completion->time_ns, completion->bytes);
	if (operation->info && operation->end == OPERATION_COMPLETED &&
	    !was_outstanding(layer->group->process, operation))
		write_completed(layer, operation);
}

/* Only `track` can tell a post that is outstanding from one that has no completion to come. */
static void write_outstanding(struct operation_layer *layer)
{
	const struct process *process = layer->group->process;

	for (size_t i = 0; i < process->pending_count; i++) {
		const struct process_pending *pending = &process->pending[i];
		struct operation_slice slice = { .op = pending->op,
						 .start_ns = pending->posted_ns,
						 .end_ns = layer->group->end_ns,
						 .context = pending->context,
						 .bytes = pending->bytes,
						 .tag = pending->tag,
						 .has_tag = pending->flags & PENDING_HAS_TAG,
						 .peer = pending->peer.process };

		snprintf(slice.id, sizeof(slice.id), "%zu", i);
		if (!pending_is_idle(pending))
			write_slice(layer, &slice, ", \"unfinished\": true");
	}
}

static int compare_steps(const void *left, const void *right)
{
	return COMPARE(((const struct counter_step *)left)->time_ns,
		       ((const struct counter_step *)right)->time_ns);
}

static void write_value(struct operation_layer *layer, enum trace_counter counter, uint64_t time_ns,
			uint64_t value)
{
	static const char *const names[][2] = {
		[TRACE_SENT] = { "bytes", "sent" },
		[TRACE_RECEIVED] = { "bytes", "received" },
		[TRACE_OUTSTANDING] = { "ops", "outstanding" },
	};

	trace_begin(layer->trace, layer->group,
		    &(struct trace_event){ PHASE_COUNTER, names[counter][0], "counter",
					   .time_ns = time_ns });
	fprintf(layer->trace->stream, ", \"args\": {\"%s\": %" PRIu64 "}}", names[counter][1],
		value);
}

static void write_counter(struct operation_layer *layer, enum trace_counter counter)
{
	struct counter_steps *steps = &layer->steps[counter];
	uint64_t value = 0;

	array_sort(steps->items, steps->count, sizeof(*steps->items), compare_steps);
	for (size_t i = 0; i < steps->count; i++) {
		value += steps->items[i].change;
		if (i + 1 == steps->count || steps->items[i + 1].time_ns != steps->items[i].time_ns)
			write_value(layer, counter, steps->items[i].time_ns, value);
	}
	free(steps->items);
}

void draw_operations(struct trace *trace, struct trace_group *group, struct messages *messages)
{
	struct operation_layer layer = { .trace = trace, .group = group, .messages = messages };
	bool is_whole;

	if (!operations_read(group->recording, group->process, add_operation, &layer, &is_whole))
		trace->out_of_memory = true;
	messages_end_process(messages, group->process, is_whole);
	write_outstanding(&layer);
	for (enum trace_counter counter = 0; counter < TRACE_COUNTER_COUNT; counter++)
		write_counter(&layer, counter);
}
