/*
 * The chunks of `track` and `count by=peer`. A slot is used again and again, so it may name an op,
 * a channel or a peer that comes later in the file: they are put together at the end.
 */
#include "results/reader/traffic.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/heap.h"
#include "results/reader/array.h"
#include "results/reader/endpoints.h"
#include "results/reader/view.h"

#define CAUSE_TABLE "it is damaged: a table is longer than its chunk"

/* A range that is registered less often is not worth a word. */
#define MANY_REGISTRATIONS 100

struct draft_shape {
	uint16_t op;
	const char *name;
};

struct draft_latency {
	uint16_t op;
	uint16_t channel;
	struct times times;
	struct outcomes received;
	uint64_t last_tag;
};

struct draft_peer {
	uint32_t peer_map;
	uint64_t serial;
	struct process_peer peer;
};

const char *add_shape(struct process_draft *draft, const struct chunk_view *view)
{
	struct draft_shape *shape = ARRAY_APPEND(draft->traffic.shapes, draft->traffic.shape_count);

	if (!shape)
		return CAUSE_NO_MEMORY;
	*shape = (struct draft_shape){ view->shape.op, job_string(draft->job, view->strings[0]) };
	return shape->name ? NULL : CAUSE_NO_MEMORY;
}

const char *add_tracking(struct process_draft *draft, const struct chunk_view *view)
{
	char message[160];

	draft->process.is_tracked = true;
	draft->process.alive_ns = view->tracking.alive_ns;
	draft->process.untracked = view->tracking.overflowed;
	draft->process.unsignalled = view->tracking.unsignalled;
	if (view->tracking.unsignalled_receives)
		draft->process.inbox.untracked = UINT32_MAX;
	if (!view->tracking.overflowed)
		return NULL;
	snprintf(message, sizeof(message),
		 "the table of outstanding operations, which holds %" PRIu64
		 ", overflowed: some operations are not listed",
		 view->tracking.capacity);
	return process_warn(draft->job, &draft->process, message) ? NULL : CAUSE_NO_MEMORY;
}

static bool has_whole_slots(const struct chunk_view *view)
{
	const size_t size = view->pending.slot_size;

	return size >= sizeof(uint64_t) && view->pending.count <= view->tail_size / size;
}

const char *add_pending(struct process_draft *draft, const struct chunk_view *view)
{
	const size_t size = view->pending.slot_size;

	if (!has_whole_slots(view))
		return CAUSE_TABLE;
	for (size_t at = 0; at < view->pending.count * size; at += size) {
		struct pending_slot slot = { 0 }, *added;

		memcpy(&slot, view->tail + at, MIN(size, sizeof(slot)));
		/*
		 * A slot that changed between the two readings may be torn, and its operation has
		 * ended.
		 */
		if (!slot.posted_ns || memcmp(view->tail + at, view->later_tail + at, size) != 0)
			continue;
		added = ARRAY_APPEND(draft->traffic.slots, draft->traffic.slot_count);
		if (!added)
			return CAUSE_NO_MEMORY;
		*added = slot;
	}
	return NULL;
}

static int compare_registrations(const void *a, const void *b)
{
	return COMPARE(((const struct registration_slot *)b)->total_ns,
		       ((const struct registration_slot *)a)->total_ns);
}

const char *add_registrations(struct process_draft *draft, const struct chunk_view *view)
{
	const size_t size = view->pending.slot_size;
	struct process *process = &draft->process;

	if (!has_whole_slots(view))
		return CAUSE_TABLE;
	for (size_t at = 0; at < view->pending.count * size; at += size) {
		struct registration_slot slot = { 0 }, *added;

		memcpy(&slot, view->tail + at, MIN(size, sizeof(slot)));
		if (slot.count < MANY_REGISTRATIONS)
			continue;
		added = ARRAY_APPEND(process->registrations, process->registration_count);
		if (!added)
			return CAUSE_NO_MEMORY;
		*added = slot;
	}
	array_sort(process->registrations, process->registration_count,
		   sizeof(*process->registrations), compare_registrations);
	return NULL;
}

const char *add_latencies(struct process_draft *draft, const struct chunk_view *view)
{
	struct draft_latency *latency;

	if (view->latencies.channel >= draft->channel_count)
		return CAUSE_CHANNEL;
	latency = ARRAY_APPEND(draft->traffic.latencies, draft->traffic.latency_count);
	if (!latency || !times_add_tail(&latency->times, view->tail, view->tail_size, 0,
					view->latencies.max_ns))
		return CAUSE_NO_MEMORY;
	latency->received = (struct outcomes){ .messages = view->latencies.messages,
					       .message_bytes = view->latencies.bytes,
					       .unsized = view->latencies.unsized };
	latency->last_tag = view->latencies.last_tag;
	latency->op = view->latencies.op;
	latency->channel = (uint16_t)draft_first_channel_like(draft, view->latencies.channel);
	return NULL;
}

const char *add_peer(struct process_draft *draft, const struct chunk_view *view)
{
	const char *address = job_string(draft->job, view->strings[0]);
	struct process_sending *sending;
	struct draft_peer *added;

	if (view->peer.channel >= draft->channel_count)
		return CAUSE_CHANNEL;
	added = ARRAY_APPEND(draft->traffic.peers, draft->traffic.peer_count);
	if (!added || !address)
		return CAUSE_NO_MEMORY;
	added->peer_map = view->peer.peer_map;
	added->serial = view->peer.serial;
	added->peer = (struct process_peer){ .channel = draft->channels[view->peer.channel],
					     .remote = { .fi_addr = view->peer.peer,
							 .address = *address ? address : NULL },
					     .calls = view->peer.calls,
					     .bytes = view->peer.bytes };
	if (!view->peer.messages[MESSAGE_UNTAGGED] && !view->peer.messages[MESSAGE_TAGGED])
		return NULL;
	sending = ARRAY_APPEND(draft->process.sendings, draft->process.sending_count);
	if (!sending)
		return CAUSE_NO_MEMORY;
	*sending = (struct process_sending){ .channel = added->peer.channel,
					     .remote = added->peer.remote };
	memcpy(sending->messages, view->peer.messages, sizeof(sending->messages));
	memcpy(sending->tags, view->peer.tags, sizeof(sending->tags));
	return NULL;
}

const char *add_name(struct process_draft *draft, const struct chunk_view *view)
{
	struct process_name *name;

	if (view->name.channel >= draft->channel_count)
		return CAUSE_CHANNEL;
	name = ARRAY_APPEND(draft->process.names, draft->process.name_count);
	if (!name)
		return CAUSE_NO_MEMORY;
	name->provider = draft->channels[view->name.channel].provider;
	name->endpoint_ns = view->name.endpoint_ns;
	name->address = job_string(draft->job, view->strings[0]);
	return name->address ? NULL : CAUSE_NO_MEMORY;
}

static int compare_shapes(const void *a, const void *b)
{
	return COMPARE(((const struct draft_shape *)a)->op, ((const struct draft_shape *)b)->op);
}

const char *traffic_op_name(const struct draft_traffic *traffic, uint16_t op)
{
	const struct draft_shape key = { .op = op }, *shape = NULL;

	if (traffic->shape_count)
		shape = bsearch(&key, traffic->shapes, traffic->shape_count, sizeof(key),
				compare_shapes);
	return shape ? shape->name : NULL;
}

static int compare_entries(const void *left, const void *right)
{
	const struct draft_peer *a = left, *b = right;

	return a->peer_map != b->peer_map ? COMPARE(a->peer_map, b->peer_map)
					  : COMPARE(a->peer.remote.fi_addr, b->peer.remote.fi_addr);
}

static int compare_peers(const void *left, const void *right)
{
	const struct draft_peer *a = left, *b = right;
	const int order = compare_entries(a, b);

	return order ? order : COMPARE(a->serial, b->serial);
}

/* Lists those that were called, and leaves in the draft the latest holder of each fi_addr_t. */
static bool commit_peers(struct process_draft *draft)
{
	struct draft_traffic *traffic = &draft->traffic;
	size_t kept = 0;

	array_sort(traffic->peers, traffic->peer_count, sizeof(*traffic->peers), compare_peers);
	for (size_t i = 0; i < traffic->peer_count; i++) {
		const struct draft_peer entry = traffic->peers[i];
		struct process_peer *added;

		if (kept && compare_entries(&traffic->peers[kept - 1], &entry) == 0)
			kept--;
		/* A chunk that is used again gets a new serial. */
		draft->process.has_reused_routes |= kept != i || entry.serial > traffic->peer_count;
		traffic->peers[kept++] = entry;
		if (!entry.peer.calls)
			continue;
		added = ARRAY_APPEND(draft->process.peers, draft->process.peer_count);
		if (!added)
			return false;
		*added = entry.peer;
	}
	traffic->peer_count = kept;
	return true;
}

static bool commit_routes(struct process_draft *draft)
{
	struct process *process = &draft->process;

	endpoints_commit(process);
	for (size_t i = 0; process->endpoint_count && i < draft->traffic.peer_count; i++) {
		const struct draft_peer *entry = &draft->traffic.peers[i];
		struct process_route *added = ARRAY_APPEND(process->routes, process->route_count);

		if (!added)
			return false;
		*added = (struct process_route){ entry->peer_map, entry->peer.channel,
						 entry->peer.remote, NULL };
	}
	return true;
}

struct remote traffic_remote(const struct draft_traffic *traffic, uint32_t peer_map, uint64_t peer)
{
	const struct draft_peer key = { .peer_map = peer_map, .peer.remote.fi_addr = peer };
	const struct draft_peer *found = NULL;

	if (traffic->peer_count)
		found = bsearch(&key, traffic->peers, traffic->peer_count, sizeof(key),
				compare_entries);
	return found ? found->peer.remote : key.peer.remote;
}

static int compare_slots(const void *left, const void *right)
{
	const struct pending_slot *a = left, *b = right;

	return COMPARE(a->posted_ns, b->posted_ns);
}

static bool commit_pending(struct process_draft *draft)
{
	struct draft_traffic *traffic = &draft->traffic;

	array_sort(traffic->slots, traffic->slot_count, sizeof(*traffic->slots), compare_slots);
	for (size_t i = 0; i < traffic->slot_count; i++) {
		const struct pending_slot *slot = &traffic->slots[i];
		const char *op = traffic_op_name(traffic, slot->op);
		struct process_pending *added;

		/* It was posted after the header was read. */
		if (!op || slot->channel >= draft->channel_count)
			continue;
		added = ARRAY_APPEND(draft->process.pending, draft->process.pending_count);
		if (!added)
			return false;
		*added = (struct process_pending){ .op = op,
						   .channel = draft->channels[slot->channel],
						   .peer = traffic_remote(traffic, slot->peer_map,
									  slot->peer),
						   .flags = slot->flags,
						   .tid = slot->tid,
						   .tag = slot->tag,
						   .ignore = slot->ignore,
						   .bytes = slot->bytes,
						   .context = slot->context,
						   .posted_ns = slot->posted_ns };
	}
	return true;
}

static int compare_latencies(const void *left, const void *right)
{
	const struct draft_latency *a = left, *b = right;

	return a->channel != b->channel ? COMPARE(a->channel, b->channel) : COMPARE(a->op, b->op);
}

static bool commit_received(struct process_draft *draft, const struct draft_latency *latency,
			    const char *name)
{
	const struct op_info *info = op_info_named(name, latency->op);
	struct draft_op *op = draft_find_op(draft, latency->channel, latency->op)
				      ?: draft_add_op(draft, latency->channel, latency->op, name);
	struct inbox *inbox = &draft->process.inbox;

	if (op)
		outcomes_add(&op->outcomes, &latency->received);
	if (info && info->family == FAMILY_tagged &&
	    inbox->last_tag_count < ARRAY_SIZE(inbox->last_tags))
		inbox->last_tags[inbox->last_tag_count++] = latency->last_tag;
	inbox->taken[info && info->family == FAMILY_tagged] += latency->received.messages;
	return op;
}

static bool commit_latencies(struct process_draft *draft)
{
	struct draft_traffic *traffic = &draft->traffic;
	const struct draft_latency *last = NULL;
	struct process_latency *sum = NULL;

	array_sort(traffic->latencies, traffic->latency_count, sizeof(*last), compare_latencies);
	for (size_t i = 0; i < traffic->latency_count; i++) {
		const struct draft_latency *latency = &traffic->latencies[i];
		const char *op = traffic_op_name(traffic, latency->op);

		if (op && latency->received.messages && !commit_received(draft, latency, op))
			return false;
		if (!op || !latency->times.count)
			continue;
		if (!last || compare_latencies(last, latency) != 0)
			sum = ARRAY_APPEND(draft->process.latencies, draft->process.latency_count);
		if (!sum || !times_add(&sum->times, &latency->times))
			return false;
		sum->op = op;
		sum->channel = draft->channels[latency->channel];
		last = latency;
	}
	return true;
}

bool draft_commit_traffic(struct process_draft *draft)
{
	array_sort(draft->traffic.shapes, draft->traffic.shape_count, sizeof(struct draft_shape),
		   compare_shapes);
	return commit_peers(draft) && commit_routes(draft) && commit_pending(draft) &&
	       commit_latencies(draft);
}

void draft_free_traffic(struct draft_traffic *traffic)
{
	for (size_t i = 0; i < traffic->latency_count; i++)
		times_free(&traffic->latencies[i].times);
	heap_free(traffic->latencies);
	heap_free(traffic->shapes);
	heap_free(traffic->slots);
	heap_free(traffic->peers);
}
