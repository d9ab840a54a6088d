/*
 * An arrow joins two marks of its own, at the send's post and at the receive's completion. One that
 * went by time could bind to another completion of the same read.
 */
#include <inttypes.h>

#include "output/log/perfetto/layers.h"
#include "results/reader/matching.h"

struct arrow_layer {
	struct trace *trace;
	struct trace_group *const *groups;
	uint64_t count;
};

static void write_mark(const struct arrow_layer *layer, const struct message_end *send,
		       const struct message_end *receive, bool is_head)
{
	struct trace *trace = layer->trace;
	struct trace_group *group = layer->groups[(is_head ? receive : send)->process];
	const struct trace_group *other = layer->groups[(is_head ? send : receive)->process];
	struct trace_thread *thread =
		trace_thread(trace, group, is_head ? receive->completing_tid : send->tid);
	char name[64];

	if (!thread)
		return;
	snprintf(name, sizeof(name), "%s %.32s", is_head ? "from" : "to",
		 process_label(other->process).text);
	trace_begin(trace, group,
		    &(struct trace_event){ PHASE_SLICE, name, "message",
					   trace_track(trace, group, thread, TRACK_MESSAGES),
					   is_head ? receive->completed_ns : send->posted_ns, 0 });
	fprintf(trace->stream,
		", \"bind_id\": \"0x%" PRIx64 "\", \"flow_%s\": true, \"args\": {\"len\": %" PRIu64,
		layer->count, is_head ? "in" : "out", send->bytes);
	if (send->is_tagged)
		fprintf(trace->stream, ", \"tag\": \"0x%" PRIx64 "\"", send->tag);
	fputs("}}", trace->stream);
}

static void write_arrow(void *data, const struct message_end *send,
			const struct message_end *receive)
{
	struct arrow_layer *layer = data;

	/* The clocks of two hosts may say so, and a viewer takes it for an error. */
	if (receive->completed_ns <= send->posted_ns)
		return;
	layer->count++;
	write_mark(layer, send, receive, false);
	write_mark(layer, send, receive, true);
}

uint64_t draw_arrows(struct trace *trace, struct trace_group *const *groups,
		     struct messages *messages)
{
	struct arrow_layer layer = { trace, groups, 0 };

	messages_match(messages, write_arrow, &layer);
	return layer.count;
}
