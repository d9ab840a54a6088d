/* What becomes of a post that a completion rule may reach. */
#include "fabric/completions/posting.h"

#include "fabric/completions/counter.h"
#include "fabric/completions/queue.h"
#include "fabric/completions/tracking.h"
#include "fabric/completions/waking.h"
#include "fabric/dispatch.h"
#include "results/writer.h"

/* Stands for the entry of a post that has no completion, and is counted if it succeeds. */
static struct entry unsignalled;

static uint64_t completion_flags(enum op op)
{
	static const uint64_t families[] = {
		[FAMILY_msg] = FI_MSG,
		[FAMILY_tagged] = FI_TAGGED,
		[FAMILY_rma] = FI_RMA,
		[FAMILY_atomic] = FI_ATOMIC,
		[FAMILY_collective] = FI_COLLECTIVE,
	};
	const uint32_t traits = op_infos[op].traits;

	return families[op_infos[op].family] | (traits & OP_SEND ? FI_SEND : 0) |
	       (traits & OP_RECV ? FI_RECV : 0) | (traits & OP_READ ? FI_READ : 0) |
	       (traits & OP_WRITE ? FI_WRITE : 0);
}

/* Returns whether the post has a completion when it succeeds. */
static bool describe(struct entry *post, const struct poster *poster, const struct call *call)
{
	const uint32_t traits = op_infos[call->op].traits;
	const enum direction direction = traits & OP_RECV ? DIRECTION_RECEIVE : DIRECTION_TRANSMIT;
	const uint64_t flags = op_has_field(call->op, FIELD_post_flags)
				       ? call_field(call, FIELD_post_flags)
				       : call_field(call, FIELD_flags) |
						 RELAXED_LOAD(&poster->op_flags[direction]);
	struct poster *root = poster->root;

	*post = (struct entry){
		.context = (void *)call_field(call, FIELD_context),
		.queue = root->is_shared ? NULL : root->queues[direction],
		.flags = completion_flags(call->op),
		.tag = call_field(call, FIELD_tag),
		.ignore = call_field(call, FIELD_ignore),
		.bytes = call_field(call, FIELD_bytes),
		.poster = root,
		.fate = call->fate,
		.is_probe = call_field(call, FIELD_post_flags) & FI_PEEK,
	};
	if (post->flags & COUNTER_FLAGS)
		post->counter = root->counters[COUNTER_INDEX(post->flags)];
	/* A tagged receive takes FI_MULTI_RECV only from the call's own flags. */
	if (is_receive(post->flags) &&
	    ((post->flags & FI_MSG) || op_has_field(call->op, FIELD_post_flags)))
		post->flags |= flags & FI_MULTI_RECV;
	return !(traits & OP_INJECT) && (post->queue || root->is_shared) &&
	       (!root->selective[direction] || (flags & FI_COMPLETION));
}

bool posting_prepare_fault(const struct object *endpoint, const struct call *call)
{
	struct entry post;
	bool is_heard = true;

	if (!endpoint->completions)
		return true;
	describe(&post, endpoint->completions, call);
	if (post.queue)
		is_heard &= waking_prepare(post.queue);
	if (post.counter)
		is_heard &= counter_prepare(post.counter);
	return is_heard;
}

static bool repeats_probe(const struct pending_slot *parked, const struct pending_slot *next)
{
	return parked && next && parked->flags == next->flags && parked->peer == next->peer &&
	       parked->tag == next->tag && parked->ignore == next->ignore;
}

/*
 * The endpoint's next post ends its wait for a message, unless it asks for the same one again. Then
 * the slot is passed on untouched, since a reader skips one that changes.
 */
static void succeed_probe(struct ledger *ledger, struct entry *next,
			  const struct pending_slot *listing)
{
	struct entry *parked = next->poster->parked_probe;

	if (repeats_probe(parked->slot, listing)) {
		next->slot = parked->slot;
		parked->slot = NULL;
	}
	entry_retire(ledger, parked);
}

void posting_end_probe(const struct object *endpoint)
{
	struct poster *poster =
		endpoint->completions ? ((struct poster *)endpoint->completions)->root : NULL;

	if (likely(!poster || !RELAXED_LOAD(&poster->parked_probe)))
		return;
	ledger_lock(poster->ledger);
	if (poster->parked_probe)
		entry_retire(poster->ledger, poster->parked_probe);
	ledger_unlock(poster->ledger);
}

/* @listing is NULL for a post that is not tracked. */
static void enter(struct posting *posting, struct ledger *ledger, const struct entry *post,
		  const struct pending_slot *listing)
{
	static bool said_full;
	struct entry *entry;

	ledger_lock(ledger);
	if (listing)
		tracking_find_room(ledger);
	entry = ledger_add(ledger, post);
	if (entry) {
		if (unlikely(post->poster->parked_probe))
			succeed_probe(ledger, entry, listing);
		if (listing && !entry->slot)
			tracking_list(ledger, entry, listing);
		count_undelivered(entry, 1);
		ledger->has_shared_receives |= post->poster->is_shared;
		if (entry_is_real_transmit(post))
			post->queue->transmits_posted++;
		if (post->counter && post->fate.kind == FATE_FAILS)
			RELAXED_ADD(&post->counter->doomed, 1);
		*posting =
			(struct posting){ ledger, entry, entry->sequence, listing && !entry->slot };
	}
	ledger_unlock(ledger);
	if (!entry)
		complain_once(&said_full, "no room to follow more operations; some are left alone");
}

static void follow(struct posting *posting, struct entry *post, const struct object *endpoint,
		   struct call *call)
{
	const bool is_tracked = call->observations & OBSERVE_TRACK;
	struct pending_slot listing;

	if (is_tracked)
		tracking_prepare(post, &listing, endpoint, call);
	enter(posting, post->poster->ledger, post, is_tracked ? &listing : NULL);
}

/* A full queue makes the post fail with -FI_EAGAIN, as it does with a provider. */
static int complete_now(const struct entry *post, int32_t error, bool is_signalled)
{
	if (post->queue && (error || is_signalled)) {
		if (!queue_make_up(post->queue, post, error))
			return -FI_EAGAIN;
		waking_signal(post->queue);
	}
	if (error)
		counter_add_error(post->counter);
	else
		counter_add_success(post->counter);
	return 0;
}

/* A receive that has a completion is really posted, so that its message is used up. */
static bool stays_from_provider(const struct entry *post, bool is_signalled)
{
	if (post->fate.kind != FATE_FAILS)
		return post->fate.kind != FATE_NORMAL;
	return (post->queue || post->counter) && !(is_receive(post->flags) && is_signalled);
}

static void mark(struct call *call, bool has_completion)
{
	if (call->fate.kind != FATE_NORMAL)
		call->marks |= MARK_INJECTED;
	if (call->fate.held_by && has_completion)
		call->marks |= MARK_DELAYED;
}

bool posting_begin(struct posting *posting, const struct object *endpoint, struct call *call)
{
	const struct poster *poster = endpoint->completions;
	struct entry post;
	bool is_signalled;

	if (!poster)
		return true;
	is_signalled = describe(&post, poster, call);
	if (!stays_from_provider(&post, is_signalled)) {
		if (is_signalled) {
			follow(posting, &post, endpoint, call);
			return true;
		}
		posting_end_probe(endpoint);
		if ((call->observations & OBSERVE_TRACK) && op_completes(call->op))
			posting->entry = &unsignalled;
		return true;
	}
	call->result = 0;
	if (post.fate.kind != FATE_STUCK)
		call->result = complete_now(&post, post.fate.error, is_signalled);
	else if (!(op_infos[call->op].traits & OP_INJECT))
		follow(posting, &post, endpoint, call);
	if (!call->result)
		mark(call, is_signalled);
	return false;
}

void posting_end(const struct posting *posting, struct call *call)
{
	struct entry *entry = posting->entry;

	if (entry == &unsignalled) {
		if (call->result >= 0)
			tracking_note_unsignalled();
		return;
	}
	if (call->result >= 0) {
		mark(call, true);
		if (posting->overflows)
			tracking_note_overflow();
		return;
	}
	ledger_lock(posting->ledger);
	if (entry->sequence == posting->sequence) {
		if (entry_is_real_transmit(entry))
			entry->queue->transmits_posted--;
		count_undelivered(entry, -1);
		entry_withdraw(posting->ledger, entry);
	}
	ledger_unlock(posting->ledger);
}

ssize_t posting_cancel(struct fid *fid, void *context)
{
	const struct poster *root = ((const struct poster *)object_of(fid)->completions)->root;
	struct entry *entry, post;

	ledger_lock(root->ledger);
	entry = ledger_find_stuck(root->ledger, root->queues[DIRECTION_TRANSMIT], root, context);
	if (entry) {
		post = *entry;
		entry_retire(root->ledger, entry);
	}
	ledger_unlock(root->ledger);
	if (!entry)
		return ONWARD(setup_cancel, fid, context);
	if (!complete_now(&post, FI_ECANCELED, true))
		return 0;
	enter(&(struct posting){ 0 }, root->ledger, &post, NULL);
	return -FI_EAGAIN;
}
