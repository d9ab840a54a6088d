#include "pending/keeping.h"

#include "pending/queue.h"
#include "pending/waking.h"

struct pending_op *keeping_begin(struct call *call, const struct destination *to)
{
	struct pending_op *op;

	pending_lock(to->endpoint->table);
	op = following_add(call, to, call->fault);
	if (op)
		op->stage = STAGE_KEPT;
	pending_unlock(to->endpoint->table);
	return op;
}

uint64_t keeping_post(struct pending_op *op, uint64_t not_before_ns)
{
	struct pending_table *table = op->endpoint->table;
	uint64_t sequence;

	pending_lock(table);
	op->fault.not_before_ns = not_before_ns;
	op->has_fault = not_before_ns || op->fault.note_hold;
	pending_await(op);
	sequence = op->sequence;
	pending_unlock(table);
	return sequence;
}

struct pending_op *keeping_take_back(struct pending_op *op, uint64_t sequence)
{
	struct pending_table *table = op->endpoint->table;

	pending_lock(table);
	if (op->sequence == sequence && op->stage == STAGE_POSTED) {
		pending_complete(op);
		op->stage = STAGE_KEPT;
		op->fault.not_before_ns = 0;
	} else {
		op = NULL;
	}
	pending_unlock(table);
	return op;
}

bool keeping_complete(struct pending_op *op, int32_t error, bool in_line)
{
	struct cq_state *cq = op->cq;
	bool is_queued;

	pending_lock(cq->table);
	op->stage = in_line ? STAGE_COMPLETED : STAGE_KEPT;
	is_queued = queue_make_up(op, error);
	if (!is_queued)
		pending_retire(op, END_ABANDONED);
	pending_unlock(cq->table);
	waking_signal(cq);
	return is_queued;
}

void keeping_forget(struct pending_op *op)
{
	struct pending_table *table = op->endpoint->table;

	pending_lock(table);
	pending_retire(op, END_REFUSED);
	pending_unlock(table);
}
