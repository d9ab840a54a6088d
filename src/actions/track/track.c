/*
 * The `track` action. It mirrors the pending tables into the result file, so that a hung or killed
 * process need not be asked, and notes the memory that is registered.
 */
#include "actions/action.h"
#include "actions/shapes.h"
#include "actions/track/counters.h"
#include "actions/track/regions.h"
#include "actions/track/registrations.h"
#include "actions/track/slots.h"
#include "base/clock.h"
#include "objects/peers.h"
#include "pending/following.h"
#include "results/writer.h"
#include "runtime/facts.h"
#include "runtime/lock.h"

static struct tracking_chunk *tracking;
/* By channel, and by the ops that complete, which come first. */
static struct latencies_chunk *latencies[MAX_CHANNELS][OP_cq_read];
static uint32_t channels_with_latencies;

static void track_publish(void)
{
	const struct tracking_chunk fixed = { .capacity = MAX_SLOTS };

	shapes_publish();
	tracking = writer_append(CHUNK_TRACKING, &fixed, sizeof(fixed), NULL, 0);
	slots_reset();
	registrations_reset();
	memset(latencies, 0, channels_with_latencies * sizeof(latencies[0]));
}

static __attribute__((noinline)) struct latencies_chunk *add_latencies(uint32_t channel, enum op op)
{
	RESULTS_LOCKED();
	const struct latencies_chunk fixed = { .op = op, .channel = channel };

	if (!latencies[channel][op])
		RELEASE(&latencies[channel][op],
			writer_append(CHUNK_LATENCIES, &fixed, sizeof(fixed), NULL,
				      sizeof(uint64_t) * (size_t)TIME_BUCKETS));
	if (channel >= channels_with_latencies)
		channels_with_latencies = channel + 1;
	return latencies[channel][op];
}

/* The time. Noting it shows how long a process lived that hung and was then killed. */
static ALWAYS_INLINE uint64_t note_alive(void)
{
	const uint64_t now = stopwatch_read(&here.thread->stopwatch);

	/* Rarely, since every polling thread writes here. */
	if (tracking && now - RELAXED_LOAD(&tracking->alive_ns) + NS_PER_MS > 2 * NS_PER_MS)
		RELAXED_STORE(&tracking->alive_ns, now);
	return now;
}

static void polled(void)
{
	note_alive();
}

static ALWAYS_INLINE uint32_t pending_flags(const struct pending_op *op)
{
	return (op->flags & FI_MULTI_RECV ? PENDING_MULTI_RECV : 0) |
	       (op->flags & FI_TAGGED ? PENDING_HAS_TAG : 0) |
	       (is_receive(op->flags) ? PENDING_RECEIVE : 0) |
	       (op->flags & FI_PEEK ? PENDING_PROBE : 0) |
	       (op->has_fault && op->fault.never_completes ? PENDING_DROPPED : 0);
}

/*
 * A probe that found nothing stays listed, as the endpoint's wait for a message, until its next
 * post. Returns that slot if @next asks for the same message again. The table's lock is held.
 */
static __attribute__((noinline)) struct pending_slot *
end_probe(struct endpoint_state *endpoint, const struct pending_op *next, uint64_t peer)
{
	struct pending_slot *slot = endpoint->last_probe;

	RELAXED_STORE(&endpoint->last_probe, NULL);
	if (!slot || endpoint->probe_generation != this_process.generation)
		return NULL;
	if (next && slot->flags == pending_flags(next) && slot->peer == peer &&
	    slot->tag == next->tag && slot->ignore == next->ignore)
		return slot;
	slots_give_back(slot);
	return NULL;
}

static void posted(struct pending_op *op, struct call *call)
{
	const uint32_t channel = (uint32_t)call->object->channel->index;
	const uint64_t fi_addr = pending_fi_addr(op);
	const uint64_t peer =
		fi_addr == ANY_PEER ? fi_addr : peers_plain_address(call->object, fi_addr);
	struct pending_slot *slot;

	call_note_start(call);
	op->generation = this_process.generation;
	op->posted_ns = call->started_ns;
	op->latencies = ACQUIRE(&latencies[channel][call->op]) ?: add_latencies(channel, call->op);
	/* A repeated probe's slot is left untouched, since a reader skips one that changes. */
	if (unlikely(op->endpoint->last_probe) && (op->slot = end_probe(op->endpoint, op, peer)))
		return;
	op->slot = slot = slots_take();
	if (unlikely(!slot)) {
		if (tracking)
			RELAXED_ADD(&tracking->overflowed, 1);
		return;
	}
	slot->op = call->op;
	slot->channel = channel;
	slot->flags = pending_flags(op);
	slot->peer_map = peers_map_number(call->object);
	slot->tid = call->thread->tid;
	slot->peer = peer;
	slot->tag = op->tag;
	slot->ignore = op->ignore;
	slot->bytes = op->bytes;
	slot->context = (uintptr_t)op->context;
	RELEASE(&slot->posted_ns, op->posted_ns);
}

/* A probe leaves its message where it is, unless it discards it; and a remote write is none. */
static void arrived(const struct pending_op *op, const struct fi_cq_tagged_entry *entry,
		    size_t size)
{
	struct latencies_chunk *chunk = op->latencies;

	if (unlikely(!chunk || op->generation != this_process.generation ||
		     (op->flags & (FI_PEEK | FI_DISCARD)) == FI_PEEK))
		return;
	if (unlikely(size < sizeof(struct fi_cq_msg_entry)))
		RELAXED_ADD(&chunk->unsized, 1);
	else if (likely(brings_message(entry->flags) && !(entry->flags & FI_REMOTE_WRITE)))
		RELAXED_ADD(&chunk->bytes, entry->len);
	else
		return;
	RELAXED_ADD(&chunk->messages, 1);
	RELAXED_STORE(&chunk->last_tag, op->tag);
}

/* How long a probe takes, or a multi-receive buffer lasts, says nothing about latency. */
static void note_latency(const struct pending_op *op)
{
	const uint64_t ns = ns_between(op->posted_ns, note_alive());

	if (!op->latencies || (op->flags & (FI_PEEK | FI_MULTI_RECV)))
		return;
	RELAXED_ADD((uint64_t *)(op->latencies + 1) + time_bucket(ns), 1);
	raise_to(&op->latencies->max_ns, ns);
}

static void retired(const struct pending_op *op, enum pending_end end)
{
	/* A post that was inherited through fork() is listed in the parent's file. */
	if (unlikely(op->generation != this_process.generation))
		return;
	if (end == END_COMPLETED || end == END_NO_MESSAGE) {
		note_latency(op);
		here.thread->completed = op->slot;
	}
	if (unlikely(!op->slot)) {
		if (end == END_REFUSED && tracking)
			RELAXED_ADD(&tracking->overflowed, UINT64_MAX);
	} else if (unlikely(end == END_NO_MESSAGE) && !op->endpoint->last_probe) {
		op->endpoint->probe_generation = op->generation;
		RELAXED_STORE(&op->endpoint->last_probe, op->slot);
	} else {
		slots_give_back(op->slot);
	}
}

static void end_any_probe(struct endpoint_state *endpoint)
{
	if (!RELAXED_LOAD(&endpoint->last_probe))
		return;
	pending_lock(endpoint->table);
	end_probe(endpoint, NULL, 0);
	pending_unlock(endpoint->table);
}

static bool registers(enum op op)
{
	return op_infos[op].family == FAMILY_mr;
}

static __attribute__((noinline)) void note_peer(const struct call *call, uint64_t flags)
{
	struct peer_chunk *peer = flags & FI_COLLECTIVE ? NULL : peers_meet(call);

	if (!peer)
		return;
	if (flags & FI_TAGGED) {
		if (flags & FI_SEND)
			RELAXED_STORE(&peer->tags[RELAXED_ADD(&peer->messages[MESSAGE_TAGGED], 1) %
						  KEPT_TAGS],
				      call->hot.tag);
	} else if (flags & FI_SEND) {
		RELAXED_ADD(&peer->messages[MESSAGE_UNTAGGED], 1);
	}
}

/* For a post, if there is more to it than its peer. */
static __attribute__((noinline)) void note_more(const struct call *call, uint64_t flags)
{
	struct counter_state *counter = counter_for(call->object->endpoint->root, flags);
	const bool is_inject = post_infos[call->op].is_inject;

	if (!call->pending)
		end_any_probe(call->object->endpoint->root);
	/* A receive with an entry may stand for ever, and shows among the pending ops. */
	if (counter && !(call->pending && is_receive(flags)))
		counters_note_post(counter, call->pending);
	if (call->is_unsignalled && !is_inject && tracking) {
		RELAXED_ADD(&tracking->unsignalled, 1);
		RELAXED_ADD(&tracking->unsignalled_receives, is_receive(flags));
	}
	note_peer(call, flags);
}

static __attribute__((noinline)) void note_registration(const struct call *call)
{
	registrations_note(call);
	regions_add(call);
}

static void track_observe(struct call *call)
{
	const struct endpoint_state *endpoint;
	uint64_t flags;

	if (call->result < 0)
		return;
	if (unlikely(call->op >= ARRAY_SIZE(post_infos))) {
		note_registration(call);
		return;
	}
	flags = post_infos[call->op].completion_flags;
	endpoint = call->pending && is_receive(flags) ? NULL : call->object->endpoint;
	if (endpoint && (call->is_unsignalled || RELAXED_LOAD(&endpoint->root->last_probe) ||
			 endpoint->root->has_counters))
		note_more(call, flags);
	else if (!is_receive(flags) || call->object->directs_receives)
		note_peer(call, flags);
}

static void track_object_closed(struct object *object)
{
	if (object->endpoint && object->endpoint->root == object->endpoint)
		end_any_probe(object->endpoint);
	regions_remove(object);
}

static void track_start(void)
{
	static const struct pending_watcher watcher = { posted, arrived, retired, polled,
							counters_note_call };

	slots_start();
	regions_watch_forks();
	regions_warn = true;
	pending_watcher = &watcher;
}

static struct needs track_needs(const struct rule *rule)
{
	(void)rule;
	return (struct needs){ NEED_SHIMS | NEED_FOLLOWING | NEED_PEER_NAMES | NEED_UNMAPS |
				       NEED_COUNTERS,
			       OBSERVE_COUNT | OBSERVE_PENDING | OBSERVE_END };
}

static bool can_track(enum op op)
{
	return op_completes(op) || registers(op) || op_infos[op].family == FAMILY_mem;
}

static bool posts_or_registers(enum op op)
{
	return (op_infos[op].traits & (OP_POST | OP_COLLECTIVE)) || registers(op);
}

const struct action track_action = {
	.name = "track",
	.needs = track_needs,
	.needs_one_of = can_track,
	.observes = posts_or_registers,
	.start = track_start,
	.publish = track_publish,
	.object_closed = track_object_closed,
	.observe = track_observe,
};
