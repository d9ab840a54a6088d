/* A queue that is only tracked gives the program the provider's own entries; lfi just looks. */
#include "fabric/completions/queue.h"

bool completions_are_watched(const struct object *object, enum op op)
{
	const struct queue *queue = object->completions;

	return op_has_field(op, FIELD_entries) && queue && RELAXED_LOAD(&queue->is_followed);
}

static void retire(struct queue *queue, const char *entries, int64_t count)
{
	const uint64_t now = tracking_now();

	ledger_lock(queue->ledger);
	for (int64_t i = 0; i < count; i++) {
		const struct fi_cq_tagged_entry *given =
			(const void *)(entries + (size_t)i * queue->entry_size);
		const bool has_tag = queue->entry_size == sizeof(*given);
		const struct fi_cq_tagged_entry completion = {
			.op_context = given->op_context,
			.flags = queue->entry_size > sizeof(struct fi_cq_entry) ? given->flags : 0,
			.tag = has_tag ? given->tag : 0,
		};
		struct entry *post = ledger_match(queue->ledger, queue, &completion, has_tag);

		if (!post)
			continue;
		tracking_note_latency(post, now);
		if (entry_ends_with(post, completion.flags))
			entry_retire(queue->ledger, post);
	}
	ledger_unlock(queue->ledger);
}

void completions_watch(const struct object *cq, const struct call *call)
{
	const void *entries = (const void *)call_field(call, FIELD_entries);
	struct queue *queue = cq->completions;
	const int64_t result = call->result;

	if (!RELAXED_LOAD(&queue->is_followed))
		return;
	if (result <= 0) {
		/* A process that hangs still polls, which shows how long it lived. */
		tracking_now();
	} else if (!RELAXED_LOAD(&queue->holds)) {
		if (call->op == OP_cq_readerr)
			queue_note_real_error(queue, entries);
		else
			retire(queue, entries, result);
	}
	if (unlikely(result > 0 && RELAXED_LOAD(&queue->ledger->free_slot_count) > MAX_FREE_SLOTS))
		tracking_take_back(queue->ledger);
}
