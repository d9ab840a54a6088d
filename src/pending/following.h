/* Entering a post in the pending table. It is inline, so that a shim has it made for its own op. */
#ifndef LFI_PENDING_FOLLOWING_H
#define LFI_PENDING_FOLLOWING_H

#include "pending/lookup.h"
#include "pending/table.h"

#define FAMILY_FLAG_msg FI_MSG
#define FAMILY_FLAG_tagged FI_TAGGED
#define FAMILY_FLAG_rma FI_RMA
#define FAMILY_FLAG_atomic FI_ATOMIC
#define FAMILY_FLAG_collective FI_COLLECTIVE

/* Unlike op_infos, this is in sight of a shim, whose op is a constant. */
static const struct post_info {
	uint16_t completion_flags;
	bool is_inject;
	bool has_own_flags;
} post_infos[] = {
#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...) \
	[OP_##id] = { FAMILY_FLAG_##family | ((traits)&OP_SEND ? FI_SEND : 0) |  \
			      ((traits)&OP_RECV ? FI_RECV : 0) |                 \
			      ((traits)&OP_READ ? FI_READ : 0) |                 \
			      ((traits)&OP_WRITE ? FI_WRITE : 0),                \
		      ((traits)&OP_INJECT) != 0,                                 \
		      (FIELD_SET(__VA_ARGS__) & BIT(FIELD_post_flags)) != 0 },
#include "ops/rows/data.def"
#undef OP
};

/* Where a post completes. */
struct destination {
	struct endpoint_state *endpoint;
	struct cq_state *cq;
	uint64_t flags;
	bool is_signalled; /* it has a completion when it succeeds */
	uint64_t asked;	   /* its own flags, or else the endpoint's */
};

static ALWAYS_INLINE struct destination destination_of(const struct call *call, enum op op)
{
	const struct endpoint_state *own = call->object->endpoint;
	const struct post_info *info = &post_infos[op];
	const enum direction direction =
		is_receive(info->completion_flags) ? DIRECTION_RECEIVE : DIRECTION_TRANSMIT;
	const bool has_own_flags = info->has_own_flags;
	const uint64_t asked = has_own_flags
				       ? call->hot.post_flags
				       : call->hot.flags | RELAXED_LOAD(&own->op_flags[direction]);
	struct destination to = { own->root, own->root->cqs[direction], info->completion_flags,
				  false, asked };

	if (unlikely(asked & (FI_MULTI_RECV | SPARED_FLAGS)) && is_receive(to.flags)) {
		to.flags |= call->hot.post_flags & SPARED_FLAGS;
		/* A tagged receive takes FI_MULTI_RECV only from the call's own flags. */
		to.flags |= has_own_flags || (to.flags & FI_MSG) ? asked & FI_MULTI_RECV : 0;
	}
	if (unlikely(to.endpoint->is_shared))
		to.cq = NULL;
	to.is_signalled = !info->is_inject &&
			  (to.cq || (to.endpoint->is_shared && is_receive(to.flags))) &&
			  (!to.endpoint->selective[direction] || (asked & FI_COMPLETION));
	return to;
}

static ALWAYS_INLINE uint64_t peer_of(const struct call *call, const struct destination *to)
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
static ALWAYS_INLINE struct pending_op *
following_add(struct call *call, const struct destination *to, const struct completion_fault *fault)
{
	struct pending_op *op = pending_add(to->endpoint);

	if (unlikely(!op))
		return NULL;
	op->op = call->op;
	op->numbered = call->numbered;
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

void following_complain_of_room(void);

static ALWAYS_INLINE void following_begin(struct call *call, const struct destination *to,
					  const struct completion_fault *fault)
{
	struct pending_table *table = to->endpoint->table;
	struct pending_op *op;

	call->is_unsignalled = !to->is_signalled;
	if (!to->is_signalled)
		return;
	pending_lock(table);
	op = following_add(call, to, fault);
	if (likely(op)) {
		pending_await(op);
		if (fault && fault->error)
			pending_count_failure(op, 1);
		call->pending = op;
		call->sequence = op->sequence;
	}
	pending_unlock(table);
	if (unlikely(!op))
		following_complain_of_room();
}

/* For a post of @op that has no fault. */
static ALWAYS_INLINE void following_begin_plain(struct call *call, enum op op)
{
	if (likely(call->object->endpoint)) {
		const struct destination to = destination_of(call, op);

		following_begin(call, &to, NULL);
	}
}

#endif
