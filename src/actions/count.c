#include "actions/count.h"

#include "actions/thread.h"
#include "base/text.h"
#include "results/writer.h"

static struct counts_chunk *create_counts(const struct call *call)
{
	struct counts_chunk counts = {
		.op = call->op,
		.channel = call->channel,
		.buckets = op_has_field(call->op, FIELD_bytes) ? SIZE_BUCKETS : 1,
	};

	text_add(&TEXT_IN(counts.op_name), op_infos[call->op].name);
	return writer_append(CHUNK_COUNTS, &counts, sizeof(counts), NULL,
			     counts.buckets * sizeof(uint64_t));
}

void count_call(const struct call *call)
{
	struct counts_chunk **counts = &call->thread->counts[call->channel * OP_COUNT + call->op];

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
