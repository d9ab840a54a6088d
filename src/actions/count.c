#include "actions/count.h"

#include <stdio.h>

#include "actions/thread.h"
#include "results/writer.h"

static struct counts_chunk *create_counts(const struct call *call)
{
	struct counts_chunk counts = {
		.op = call->op,
		.channel = call->channel,
		.buckets = op_has_field(call->op, FIELD_bytes) ? SIZE_BUCKETS : 1,
	};

	snprintf(counts.op_name, sizeof(counts.op_name), "%s", op_infos[call->op].name);
	return writer_append(CHUNK_COUNTS, &counts, sizeof(counts), NULL,
			     counts.buckets * sizeof(uint64_t));
}

void count_call(struct call *call)
{
	struct counts_chunk **counts = &call->thread->counts[call->channel * OP_COUNT + call->op];

	if (call->counted)
		return;
	call->counted = true;
	if (!*counts)
		*counts = create_counts(call);
	if (!*counts)
		return;
	count_outcome(*counts, call->result, call_field(call, FIELD_bytes),
		      op_has_field(call->op, FIELD_bytes),
		      !(op_infos[call->op].traits & OP_INFALLIBLE));
	if (call->marks & MARK_INJECTED)
		(*counts)->injected++;
}

static void count_after(struct live_rule *rule, struct call *call)
{
	(void)rule;
	count_call(call);
}

const struct action count_action = {
	.name = "count",
	.help = "count outcomes, bytes and sizes per op",
	.after = count_after,
};
