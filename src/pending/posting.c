#include "pending/posting.h"

#include "pending/counter.h"
#include "pending/queue.h"
#include "pending/waking.h"
#include "results/event.h"
#include "results/writer.h"

#define FAMILY_FLAG_msg FI_MSG
#define FAMILY_FLAG_tagged FI_TAGGED
#define FAMILY_FLAG_rma FI_RMA
#define FAMILY_FLAG_atomic FI_ATOMIC
#define FAMILY_FLAG_collective FI_COLLECTIVE

/* The flags of each op's completion. */
static const uint16_t completion_flags[] = {
#define OP(id, family, group, table, slot, name, ret, traits, ...)                        \
	[OP_##id] = FAMILY_FLAG_##family | ((traits)&OP_SEND ? FI_SEND : 0) |             \
		    ((traits)&OP_RECV ? FI_RECV : 0) | ((traits)&OP_READ ? FI_READ : 0) | \
		    ((traits)&OP_WRITE ? FI_WRITE : 0),
#include "ops/rows/data.def"
#undef OP
};

/* Where a post completes. */
struct destination {
	struct endpoint_state *endpoint;
	struct cq_state *cq;
	uint64_t flags;
	bool is_signalled; /* it has a completion when it succeeds */
};

static ALWAYS_INLINE struct destination destination_of(const struct call *call)
{
	const struct endpoint_state *own = call->object->endpoint;
	const struct op_info *info = &op_infos[call->op];
	const enum direction direction =
		info->traits & OP_RECV ? DIRECTION_RECEIVE : DIRECTION_TRANSMIT;
	const bool has_own_flags = info->field_set & BIT(FIELD_post_flags);
	const uint64_t asked = has_own_flags
				       ? call->hot.post_flags
				       : call->hot.flags | RELAXED_LOAD(&own->op_flags[direction]);
	struct destination to = { own->root, own->root->cqs[direction], completion_flags[call->op],
				  false };

	if (unlikely(asked & (FI_MULTI_RECV | FI_PEEK)) && is_receive(to.flags)) {
		to.flags |= call->hot.post_flags & FI_PEEK;
		/* A tagged receive takes FI_MULTI_RECV only from the call's own flags. */
		to.flags |= has_own_flags || (to.flags & FI_MSG) ? asked & FI_MULTI_RECV : 0;
	}
	if (unlikely(to.endpoint->is_shared))
		to.cq = NULL;
	to.is_signalled = !(info->traits & OP_INJECT) &&
			  (to.cq || (to.endpoint->is_shared && is_receive(to.flags))) &&
			  (!to.endpoint->selective[direction] || (asked & FI_COMPLETION));
	return to;
}

bool posting_prepare_fault(const struct call *call)
{
	struct counter_state *counter;
	struct destination to;
	bool is_heard = true;

	if (!call->object->endpoint)
		return true;
	to = destination_of(call);
	counter = counter_for(to.endpoint, to.flags);
	if (to.cq)
		is_heard &= waking_prepare(to.cq);
	if (counter)
		is_heard &= counter_prepare(counter);
	return is_heard;
}

static uint64_t peer_of(const struct call *call, const struct destination *to)
{
	if (to->endpoint->is_connected)
		return (uintptr_t)to->endpoint;
	if (is_receive(to->flags))
		return call->object->directs_receives && !(to->flags & FI_MULTI_RECV)
			       ? call->hot.peer
			       : ANY_PEER;
	return to->flags & FI_COLLECTIVE ? ANY_PEER : call->hot.peer;
}

/* The table's lock is held. NULL if there is no room. */
static ALWAYS_INLINE struct pending_op *add(struct call *call, const struct destination *to,
					    const struct completion_fault *fault)
{
	struct pending_op *op = pending_add(to->endpoint);

	if (unlikely(!op))
		return NULL;
	op->cq = to->cq;
	op->context = (void *)call->hot.context;
	op->flags = to->flags;
	op->tag = call->hot.tag;
	op->ignore = call->hot.ignore;
	op->bytes = call->hot.bytes;
	op->peer = peer_of(call, to);
	if (fault) {
		op->has_fault = true;
		op->fault = *fault;
	}
	if ((call->observations & OBSERVE_PENDING) && to->is_signalled) {
		op->is_watched = true;
		pending_watcher->posted(op, call);
	}
	return op;
}

static void complain_of_room(void)
{
	static bool said;

	complain_once(&said, "no room to follow more operations; some are left alone");
}

static ALWAYS_INLINE void follow(struct call *call, const struct destination *to,
				 const struct completion_fault *fault)
{
	struct pending_table *table = to->endpoint->table;
	struct pending_op *op;

	call->is_unsignalled = !to->is_signalled;
	if (!to->is_signalled)
		return;
	pending_lock(table);
	op = add(call, to, fault);
	if (likely(op)) {
		pending_await(op);
		if (fault && fault->error)
			pending_count_failure(op, 1);
		call->pending = op;
		call->sequence = op->sequence;
	}
	pending_unlock(table);
	if (unlikely(!op))
		complain_of_room();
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
		op = add(call, to, call->fault);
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
	notify(has_entry ? to->cq : NULL, counter_for(to->endpoint, to->flags), error);
	return 0;
}

/* It is listed even if it asked for no completion, since the program waits for it somehow. */
static void leave_stuck(struct call *call, struct destination to)
{
	struct pending_op *op;

	to.is_signalled = true;
	pending_lock(to.endpoint->table);
	op = add(call, &to, call->fault);
	if (op) {
		op->stage = STAGE_STUCK;
		to.endpoint->stuck_count++;
	}
	pending_unlock(to.endpoint->table);
	if (!op)
		complain_of_room();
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

static __attribute__((noinline)) bool begin_with_fault(struct call *call)
{
	const struct completion_fault *fault = call->fault;
	const struct destination to = destination_of(call);

	if (!stays_from_provider(fault, &to)) {
		follow(call, &to, fault_decides_outcome(fault) || fault->note_hold ? fault : NULL);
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

bool posting_begin(struct call *call)
{
	struct destination to;

	if (unlikely(!call->object->endpoint))
		return true;
	if (unlikely(call->fault))
		return begin_with_fault(call);
	to = destination_of(call);
	follow(call, &to, NULL);
	return true;
}

/* The completion of another thread's post with the same context was taken for that of @call. */
static struct pending_op *next_twin(const struct call *call)
{
	const struct destination to = destination_of(call);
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
