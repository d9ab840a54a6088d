#include "pending/posting.h"

#include "pending/counter.h"
#include "pending/following.h"
#include "pending/queue.h"
#include "pending/waking.h"
#include "results/event.h"
#include "results/writer.h"

bool posting_prepare_fault(const struct call *call)
{
	struct counter_state *counter;
	struct destination to;
	bool is_heard = true;

	if (!call->object->endpoint)
		return true;
	to = destination_of(call, call->op);
	counter = counter_for(to.endpoint, to.flags);
	if (to.cq)
		is_heard &= waking_prepare(to.cq);
	if (counter)
		is_heard &= counter_prepare(counter);
	return is_heard;
}

void following_complain_of_room(void)
{
	static bool said;

	complain_once(&said, "no room to follow more operations; some are left alone");
}

static void notify(struct cq_state *cq, struct counter_state *counter, int32_t error)
{
	if (cq)
		waking_signal(cq);
	if (counter && error)
		counter_add_error(counter);
	else if (counter)
		counter_add_success(counter);
}

/* A full queue makes the post fail with -FI_EAGAIN, as it does with a provider. */
static int complete_now(struct call *call, const struct destination *to)
{
	const int32_t error = call->fault->error;
	const bool has_entry = to->cq && (error || to->is_signalled);
	bool is_queued = !has_entry;

	if (has_entry) {
		struct pending_op *op;

		pending_lock(to->endpoint->table);
		op = following_add(call, to, call->fault);
		if (op) {
			op->stage = STAGE_COMPLETED;
			is_queued = queue_make_up(op, error);
			if (!is_queued)
				pending_retire(op, END_REFUSED);
		}
		pending_unlock(to->endpoint->table);
	}
	if (!is_queued)
		return -FI_EAGAIN;
	if (error)
		error_note_call(call, call->channel, error, ERROR_IS_LATE | ERROR_IS_INJECTED);
	notify(has_entry ? to->cq : NULL, counter_for(to->endpoint, to->flags), error);
	return 0;
}

/* It is listed even if it asked for no completion, since the program waits for it somehow. */
static void leave_stuck(struct call *call, struct destination to)
{
	struct pending_op *op;

	to.is_signalled = true;
	pending_lock(to.endpoint->table);
	op = following_add(call, &to, call->fault);
	if (op) {
		op->stage = STAGE_STUCK;
		to.endpoint->stuck_count++;
	}
	pending_unlock(to.endpoint->table);
	if (!op)
		following_complain_of_room();
}

static void mark_call(struct call *call, bool has_completion)
{
	if (fault_decides_outcome(call->fault))
		call->marks |= MARK_INJECTED;
	if (call->fault->note_hold && has_completion)
		call->marks |= MARK_DELAYED;
}

/* A receive that has a completion is really posted, so that its message is used up. */
static bool stays_from_provider(const struct completion_fault *fault, const struct destination *to)
{
	if (!fault->error)
		return fault->is_withheld;
	return (to->cq || counter_for(to->endpoint, to->flags)) &&
	       !(is_receive(to->flags) && to->is_signalled);
}

bool posting_is_withheld(const struct call *call)
{
	const struct destination to = destination_of(call, call->op);

	return stays_from_provider(call->fault, &to);
}

bool posting_begin(struct call *call)
{
	const struct completion_fault *fault = call->fault;
	struct destination to;

	if (!call->object->endpoint)
		return true;
	to = destination_of(call, call->op);
	if (!stays_from_provider(fault, &to)) {
		following_begin(call, &to,
				fault_decides_outcome(fault) || fault->note_hold ? fault : NULL);
		return true;
	}
	call->result = 0;
	if (!fault->never_completes)
		call->result = complete_now(call, &to);
	else if (!(op_infos[call->op].traits & OP_INJECT))
		leave_stuck(call, to);
	if (!call->result)
		mark_call(call, to.is_signalled);
	return false;
}

/* The completion of another thread's post with the same context was taken for that of @call. */
static struct pending_op *next_twin(const struct call *call)
{
	const struct destination to = destination_of(call, call->op);
	struct pending_op *twin = NULL;

	for (struct pending_op *op = to.endpoint->ops; op && op->sequence > call->sequence;
	     op = op->sibling) {
		if (op->stage == STAGE_POSTED && op->flags == to.flags &&
		    op->context == (void *)call->hot.context)
			twin = op;
	}
	return twin;
}

void posting_end(struct call *call)
{
	struct pending_table *table = call->object->endpoint->table;
	struct pending_op *op;

	if (call->result >= 0) {
		mark_call(call, true);
		return;
	}
	pending_lock(table);
	op = call->pending;
	if (op->sequence != call->sequence || op->stage != STAGE_POSTED)
		op = next_twin(call);
	if (op)
		pending_retire(op, END_REFUSED);
	pending_unlock(table);
}

static struct pending_op *oldest_stuck(const struct endpoint_state *endpoint, const void *context)
{
	struct pending_op *oldest = NULL;

	for (struct pending_op *op = endpoint->ops; op && endpoint->stuck_count; op = op->sibling) {
		if (op->stage == STAGE_STUCK && op->context == context)
			oldest = op;
	}
	return oldest;
}

int64_t posting_cancel(struct call *call)
{
	struct endpoint_state *endpoint = call->object->endpoint->root;
	struct counter_state *counter = NULL;
	struct cq_state *cq = NULL;
	struct pending_op *op;
	bool is_ended = true;

	pending_lock(endpoint->table);
	op = oldest_stuck(endpoint, call->arguments->setup_cancel.context);
	if (op) {
		cq = op->cq;
		counter = counter_for(endpoint, op->flags);
		if (cq)
			is_ended = queue_make_up(op, FI_ECANCELED);
		else
			pending_retire(op, END_ABANDONED);
	}
	pending_unlock(endpoint->table);
	if (!op)
		return call->through_hooks(call, call->op, call->object, call->arguments);
	if (!is_ended)
		return -FI_EAGAIN;
	notify(cq, counter, FI_ECANCELED);
	return 0;
}
