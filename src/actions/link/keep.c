#include "actions/link/keep.h"

#include "actions/link/lanes.h"
#include "actions/link/pump.h"
#include "base/clock.h"
#include "objects/granted.h"
#include "pending/counter.h"
#include "pending/keeping.h"
#include "pending/posting.h"

#define MAX_EAGER_BYTES 16384
#define MAX_COPIED_BYTES BIT(26)
#define GUARANTEES \
	(FI_TRANSMIT_COMPLETE | FI_DELIVERY_COMPLETE | FI_MATCH_COMPLETE | FI_COMMIT_COMPLETE)
#define FLAGS_OF_AN_INJECT (FI_REMOTE_CQ_DATA | FI_INJECT | FI_INJECT_COMPLETE | FI_MORE)

static void note_miss(const struct call *call, enum miss miss)
{
	for (size_t i = 0; i < call->link_count; i++)
		rule_note_miss(call->links[i], miss);
}

/* Where completions come in order, a later one says that the earlier buffers are free too. */
static bool keeps_order_if_completed(const struct transmit *transmit, const struct lane *lane)
{
	return !transmit->object->granted->completes_in_order ||
	       (!transmit->to.endpoint->selective[DIRECTION_TRANSMIT] &&
		!(lane && lane->unfinished));
}

/* Without an entry, lfi could not tell when the copy is free; so that is sent as an inject. */
static bool may_be_eager(const struct transmit *transmit, const struct call *call,
			 const struct lane *lane)
{
	const struct destination *to = &transmit->to;
	const struct op_info *info = &op_infos[call->op];

	if (!(info->traits & OP_SEND) || transmit->is_round_trip || (to->asked & FI_FENCE) ||
	    transmit->bytes > MAX_EAGER_BYTES || transmit_meets_down_link(transmit))
		return false;
	/* shm's receiver takes a larger one from the sender's memory, whenever it is ready. */
	if (transmit->bytes > transmit->object->granted->inject_size &&
	    transmit_is_in_memory(transmit))
		return false;
	if (to->is_signalled)
		return keeps_order_if_completed(transmit, lane) && posting_prepare_fault(call);
	return transmit_counter(transmit) && !(lane && lane->unfinished) &&
	       ((info->traits & OP_INJECT) ||
		(!(to->asked & ~(FLAGS_OF_AN_INJECT | FI_COMPLETION)) &&
		 transmit->bytes <= transmit->object->granted->inject_size));
}

static void turn_into_inject(struct transmit *transmit, const struct call *call)
{
	const bool has_data = op_has_field(call->op, FIELD_post_flags)
				      ? call->hot.post_flags & FI_REMOTE_CQ_DATA
				      : op_has_field(call->op, FIELD_data);
	const uint64_t data = call_field(call, FIELD_data), peer = call->hot.peer;
	struct post *post = &transmit->post;
	struct fid_ep *ep = call->arguments->fid;
	const void *buf = transmit->copy.bytes;
	const size_t len = transmit->copy.size;

	if (op_infos[call->op].family == FAMILY_msg && has_data) {
		post->op = OP_msg_injectdata;
		post->arguments.msg_injectdata =
			(struct msg_injectdata_arguments){ ep, buf, len, data, peer };
	} else if (op_infos[call->op].family == FAMILY_msg) {
		post->op = OP_msg_inject;
		post->arguments.msg_inject = (struct msg_inject_arguments){ ep, buf, len, peer };
	} else if (has_data) {
		post->op = OP_tagged_injectdata;
		post->arguments.tagged_injectdata =
			(struct tagged_injectdata_arguments){ ep,   buf,  len,
							      data, peer, call->hot.tag };
	} else {
		post->op = OP_tagged_inject;
		post->arguments.tagged_inject =
			(struct tagged_inject_arguments){ ep, buf, len, peer, call->hot.tag };
	}
}

/* Copies what the program may reuse. If it cannot, it says why in *@miss. */
static bool take_over(struct transmit *transmit, const struct call *call, const struct lane *lane,
		      enum miss *miss)
{
	const bool is_inject = op_infos[call->op].traits & OP_INJECT;
	const bool must_copy = is_inject || (transmit->to.asked & FI_INJECT);
	const bool is_eager = may_be_eager(transmit, call, lane);
	const bool is_copied = (must_copy || is_eager) &&
			       copy_make(&transmit->copy, &transmit->post, call->object, miss);

	stages.copied_bytes += transmit->copy.size;
	if ((must_copy && !is_copied) || !post_own_vectors(&transmit->post, &transmit->vectors))
		return false;
	transmit->is_eager = is_eager && is_copied;
	transmit->is_accepted = transmit->is_eager || (must_copy && !transmit->to.is_signalled);
	if (op_has_field(call->op, FIELD_post_flags))
		*arguments_post_flags(call->op, &transmit->post.arguments) &= ~FI_MORE;
	if (transmit->is_eager && transmit->to.is_signalled)
		post_set_context(&transmit->post, &transmit->context);
	else if (transmit->is_eager)
		turn_into_inject(transmit, call);
	return true;
}

static void describe(struct transmit *transmit, const struct call *call,
		     const struct destination *to)
{
	transmit->object = call->object;
	transmit->to = *to;
	transmit->op = call->op;
	transmit->bytes = call->hot.bytes;
	transmit->peer = call->hot.peer;
	transmit->tag = call->hot.tag;
	transmit->own_context = (void *)call->hot.context;
	transmit->hooks = call->hooks;
	transmit->through_hooks = call->through_hooks;
	transmit->is_round_trip = (op_infos[call->op].traits & OP_READ) || (to->asked & GUARANTEES);
	for (; transmit->hop_count < call->link_count; transmit->hop_count++) {
		struct live_rule *rule = call->links[transmit->hop_count];

		transmit->hops[transmit->hop_count].link = rule->link;
		transmit->may_reorder |= rule->rule->reorders;
	}
}

/* It keeps a pending op for an error, as an inject has: with no context. */
static void complete_at_once(struct transmit *transmit, struct call *call)
{
	struct counter_state *counter = transmit_counter(transmit);
	struct destination unsignalled = transmit->to;

	if (counter) {
		counter_prepare(counter);
		counter_catch_up(counter);
		counter_show_success(counter);
		RELAXED_ADD(&counter->shown, 1);
	}
	if (!transmit->to.is_signalled)
		return;
	RELAXED_STORE(&transmit->to.cq->has_own_posts, true);
	keeping_complete(transmit->pending, 0, transmit->object->granted->completes_in_order);
	unsignalled.is_signalled = false;
	call->hot.context = 0;
	transmit->pending = keeping_begin(call, &unsignalled);
	call->hot.context = (uintptr_t)transmit->own_context;
}

static bool enter(struct transmit *transmit, struct call *call, uint64_t peer)
{
	if (transmit->to.cq) {
		transmit->pending = keeping_begin(call, &transmit->to);
		if (!transmit->pending)
			return false;
	}
	schedule_add(transmit, call->linked_ns);
	if (lane_enter(transmit, peer))
		return true;
	schedule_remove(transmit, FATE_REFUSED, call->linked_ns);
	if (transmit->pending)
		keeping_forget(transmit->pending);
	return false;
}

static bool refuse(struct call *call)
{
	for (size_t i = 0; i < call->link_count; i++)
		call->links[i]->link->chunk->refused++;
	call->result = -FI_EAGAIN;
	return true;
}

static bool keep(struct call *call, const struct destination *to, uint64_t peer)
{
	const struct lane *lane = lane_find(to->endpoint, peer);
	const bool is_full =
		stages.copied_bytes >= MAX_COPIED_BYTES || (to->cq && queue_is_full(to->cq));
	enum miss miss = MISS_NO_COPY;
	struct transmit *transmit;

	if (!call->link_count && !lane)
		return false;
	transmit = is_full ? NULL : transmit_new();
	if (!transmit)
		return refuse(call);
	describe(transmit, call, to);
	if (!post_load(&transmit->post, call->op, call->arguments) ||
	    !take_over(transmit, call, lane, &miss) || !enter(transmit, call, peer)) {
		transmit_free(transmit);
		/* It must not pass the earlier ones, so the program has to bring it again. */
		if (lane)
			return refuse(call);
		note_miss(call, miss);
		return false;
	}
	if (to->is_signalled) {
		call->pending = transmit->pending;
		call->sequence = transmit->pending->sequence;
	}
	if (transmit->is_eager)
		complete_at_once(transmit, call);
	call->result = 0;
	call->marks |= MARK_DELAYED;
	call->is_unsignalled = !to->is_signalled;
	pump_expect(transmit, call->linked_ns);
	return true;
}

bool keep_transmit(struct call *call)
{
	KEEP_ERRNO();
	struct destination to;

	if (!call->object->endpoint || !call->object->granted ||
	    (call->hot.post_flags & FI_TRIGGER) || posting_is_withheld(call))
		return false;
	for (size_t i = 0; i < call->link_count; i++) {
		if (!link_of(call->links[i])) {
			note_miss(call, MISS_NO_COPY);
			call->link_count = 0;
		}
	}
	if (!call->linked_ns)
		call->linked_ns = clock_monotonic();
	/* A link that has just come up gives the earlier transmits their times first. */
	schedule_follow_links(call->linked_ns);
	to = destination_of(call, call->op);
	/* After a fence, a completion speaks for all that came before the fence. */
	call->object->granted->completes_in_order |= (to.asked & FI_FENCE) != 0;
	return keep(call, &to, peer_of(call, &to));
}
