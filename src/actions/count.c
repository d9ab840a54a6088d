#include "actions/count.h"

#include "actions/stacks.h"
#include "base/text.h"
#include "objects/peers.h"
#include "results/layout_track.h"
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
	/* A receive that is posted has its fault only when a message comes; see struct error_chunk.
	 */
	if ((call->marks & MARK_INJECTED) && !call->pending)
		(*counts)->injected++;
}

static struct needs count_needs(const struct rule *rule)
{
	const uint32_t observations = OBSERVE_COUNT | (rule->by_site ? OBSERVE_SITE : 0);

	if (!rule->by_peer)
		return (struct needs){ NEED_SHIMS, observations };
	return (struct needs){ NEED_SHIMS | NEED_PEER_NAMES | NEED_ASKED_NAMES,
			       observations | OBSERVE_END };
}

static bool is_transmit(enum op op)
{
	return op_infos[op].traits & OP_POST & ~OP_RECV;
}

static void count_by_peer(struct call *call)
{
	struct peer_chunk *chunk = call->result >= 0 ? peers_meet(call) : NULL;

	if (!chunk)
		return;
	RELAXED_ADD(&chunk->calls, 1);
	RELAXED_ADD(&chunk->bytes, call->hot.bytes);
}

static void count_by_site(struct call *call)
{
	const bool is_ok = call->result >= 0 || (op_infos[call->op].traits & OP_INFALLIBLE);
	struct stack_chunk *stack = is_ok ? stacks_here(call->op) : NULL;

	if (!stack)
		return;
	RELAXED_ADD(&stack->calls, 1);
	RELAXED_ADD(&stack->bytes, is_transmit(call->op) ? call->hot.bytes : 0);
}

/* No action of its own, but `count by=site`. */
const struct action site_counting = { .observe = count_by_site };

const struct action count_action = {
	.name = "count",
	.options = " by ",
	.needs = count_needs,
	.observes = is_transmit,
	.observe = count_by_peer,
};
