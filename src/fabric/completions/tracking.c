#include "fabric/completions/tracking.h"

#include "actions/thread.h"
#include "base/clock.h"
#include "fabric/peers.h"
#include "fabric/process.h"
#include "results/writer.h"
#include "runtime/lock.h"

#define BLOCK_SLOTS 128
#define MAX_SLOTS 65536

static struct tracking_chunk *tracking;
static uint32_t slot_count;
static struct pending_slot *unowned; /* of closed domains */

/* A free slot's context leads to the next. */
static void push(struct pending_slot **list, struct pending_slot *slot)
{
	slot->context = (uintptr_t)*list;
	RELAXED_STORE(list, slot);
}

static struct pending_slot *pop(struct pending_slot **list)
{
	struct pending_slot *slot = *list;

	if (slot)
		RELAXED_STORE(list, (struct pending_slot *)slot->context);
	return slot;
}

static void give(struct ledger *ledger, struct pending_slot *slot)
{
	push(&ledger->free_slots, slot);
	RELAXED_STORE(&ledger->free_slot_count, ledger->free_slot_count + 1);
}

static struct pending_slot *take(struct ledger *ledger)
{
	RELAXED_STORE(&ledger->free_slot_count,
		      ledger->free_slot_count - (ledger->free_slots != NULL));
	return pop(&ledger->free_slots);
}

void tracking_open(void)
{
	const struct tracking_chunk fixed = { .capacity = MAX_SLOTS };

	tracking = writer_append(CHUNK_TRACKING, &fixed, sizeof(fixed), NULL, 0);
	slot_count = 0;
	unowned = NULL;
}

static void add_block(void)
{
	const struct pending_chunk fixed = { .slot_size = sizeof(struct pending_slot),
					     .count = BLOCK_SLOTS };
	struct pending_chunk *chunk = writer_append(CHUNK_PENDING, &fixed, sizeof(fixed), NULL,
						    BLOCK_SLOTS * sizeof(struct pending_slot));

	RELAXED_STORE(&slot_count, chunk ? slot_count + BLOCK_SLOTS : MAX_SLOTS);
	for (size_t i = BLOCK_SLOTS; chunk && i--;)
		push(&unowned, (struct pending_slot *)(chunk + 1) + i);
}

static void forget_listing(struct entry *entry, void *unused)
{
	(void)unused;
	entry->slot = NULL;
	entry->posted_ns = 0;
	entry->latencies = NULL;
}

/* An inherited ledger's slots are in the parent's file, and so are its posts. */
static void leave_parent_if_forked(struct ledger *ledger)
{
	if (likely(ledger->generation == process.generation))
		return;
	ledger->generation = process.generation;
	ledger->free_slots = NULL;
	ledger->free_slot_count = 0;
	ledger_each(ledger, forget_listing, NULL);
}

static __attribute__((noinline)) void refill(struct ledger *ledger)
{
	LOCKED();

	if (!unowned && slot_count < MAX_SLOTS)
		add_block();
	ledger_lock(ledger);
	for (size_t i = 0; i < BLOCK_SLOTS && unowned; i++)
		give(ledger, pop(&unowned));
	ledger_unlock(ledger);
}

void tracking_take_back(struct ledger *ledger)
{
	LOCKED();

	ledger_lock(ledger);
	leave_parent_if_forked(ledger);
	while (ledger->free_slots)
		push(&unowned, take(ledger));
	ledger_unlock(ledger);
}

static __attribute__((noinline)) struct latencies_chunk *add_latencies(struct plan *plan,
								       const struct call *call)
{
	LOCKED();
	const struct latencies_chunk fixed = { .op = call->op, .channel = call->channel };

	if (!plan->latencies)
		RELEASE(&plan->latencies,
			writer_append(CHUNK_LATENCIES, &fixed, sizeof(fixed), NULL,
				      sizeof(uint64_t) * (size_t)TIME_BUCKETS));
	return plan->latencies;
}

static uint32_t pending_flags(const struct entry *post)
{
	return (post->flags & FI_MULTI_RECV ? PENDING_MULTI_RECV : 0) |
	       (post->flags & FI_TAGGED ? PENDING_HAS_TAG : 0) |
	       (is_receive(post->flags) ? PENDING_RECEIVE : 0) |
	       (post->is_probe ? PENDING_PROBE : 0) |
	       (post->fate.kind == FATE_STUCK ? PENDING_DROPPED : 0);
}

/* Without FI_DIRECTED_RECV a receive takes from anyone, whatever source it names. */
static uint64_t pending_peer(const struct entry *post, const struct object *endpoint,
			     const struct call *call)
{
	if (!op_has_field(call->op, FIELD_peer) ||
	    (is_receive(post->flags) && !endpoint->directs_receives))
		return FI_ADDR_UNSPEC;
	return peers_plain_address(endpoint, call_field(call, FIELD_peer));
}

void tracking_prepare(struct entry *post, struct pending_slot *contents,
		      const struct object *endpoint, struct call *call)
{
	struct plan *plan = &endpoint->channel->plans[call->op];

	post->latencies = ACQUIRE(&plan->latencies);
	if (unlikely(!post->latencies))
		post->latencies = add_latencies(plan, call);
	call_note_start(call);
	post->posted_ns = call->started_ns;
	*contents = (struct pending_slot){
		.op = call->op,
		.channel = call->channel,
		.flags = pending_flags(post),
		.peer_map = peers_map_number(endpoint),
		.tid = call->thread->tid,
		.peer = pending_peer(post, endpoint, call),
		.tag = post->tag,
		.ignore = post->ignore,
		.bytes = post->bytes,
		.context = (uintptr_t)post->context,
	};
}

void tracking_find_room(struct ledger *ledger)
{
	leave_parent_if_forked(ledger);
	while (unlikely(!ledger->free_slots) &&
	       (RELAXED_LOAD(&slot_count) < MAX_SLOTS || RELAXED_LOAD(&unowned))) {
		ledger_unlock(ledger);
		refill(ledger);
		ledger_lock(ledger);
	}
}

void tracking_list(struct ledger *ledger, struct entry *entry, const struct pending_slot *contents)
{
	entry->slot = take(ledger);
	if (!entry->slot)
		return;
	*entry->slot = *contents;
	RELEASE(&entry->slot->posted_ns, entry->posted_ns);
}

void tracking_unlist(struct ledger *ledger, struct entry *entry)
{
	RELAXED_STORE(&entry->slot->posted_ns, 0);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	give(ledger, entry->slot);
}

void tracking_note_overflow(void)
{
	if (tracking)
		RELAXED_ADD(&tracking->overflowed, 1);
}

void tracking_note_unsignalled(void)
{
	if (tracking)
		RELAXED_ADD(&tracking->unsignalled, 1);
}

uint64_t tracking_now(void)
{
	const uint64_t now = stopwatch_read(&here.thread->stopwatch);

	/* Rarely, since every polling thread writes here. */
	if (tracking && now - RELAXED_LOAD(&tracking->alive_ns) + NS_PER_MS > 2 * NS_PER_MS)
		RELAXED_STORE(&tracking->alive_ns, now);
	return now;
}

/* How long a probe takes, or a multi-receive buffer lasts, says nothing about latency. */
void tracking_note_latency(const struct entry *entry, uint64_t now_ns)
{
	struct latencies_chunk *latencies = entry->latencies;
	const uint64_t ns = ns_between(entry->posted_ns, now_ns) + entry->fate.hold_ns;

	if (!latencies || entry->is_probe || (entry->flags & FI_MULTI_RECV))
		return;
	RELAXED_ADD((uint64_t *)(latencies + 1) + time_bucket(ns), 1);
	raise_to(&latencies->max_ns, ns);
}
