#include "actions/record/endpoints.h"

#include "objects/granted.h"
#include "objects/peers.h"
#include "pending/state.h"
#include "results/layout_record.h"
#include "results/writer.h"
#include "runtime/facts.h"

uint32_t endpoints_file;
static uint32_t count;

void endpoints_publish(void)
{
	endpoints_file++;
	count = 0;
}

static void describe_queue(struct endpoint_chunk *chunk, const struct object_binding *binding)
{
	const struct object *queue = binding->object;
	const bool is_selective = binding->flags & FI_SELECTIVE_COMPLETION;

	if (binding->flags & FI_TRANSMIT) {
		chunk->transmit_queue = (uintptr_t)queue->fid;
		chunk->flags |= is_selective ? RECORDED_SELECTIVE_TRANSMITS : 0;
	}
	if (binding->flags & FI_RECV) {
		chunk->receive_queue = (uintptr_t)queue->fid;
		chunk->flags |=
			(is_selective ? RECORDED_SELECTIVE_RECEIVES : 0) |
			(queue->entry_size >= sizeof(struct fi_cq_msg_entry) ? RECORDED_SIZES : 0) |
			(queue->entry_size >= sizeof(struct fi_cq_tagged_entry) ? RECORDED_TAGS
										: 0);
	}
}

static uint32_t flags_of(const struct object *endpoint)
{
	const bool is_alias = endpoint->endpoint && endpoint->endpoint->root != endpoint->endpoint;
	const bool is_whole = endpoint->kind == KIND_ENDPOINT &&
			      endpoint->channel->type == ENDPOINT_RDM &&
			      endpoint->channel->shows_all_messages && peers_are_sure(endpoint);

	return (is_whole ? RECORDED_WHOLE : 0) |
	       (is_alias || endpoint->generation != this_process.generation ? RECORDED_BORROWED
									    : 0) |
	       (MEMBER(endpoint->granted, message_order) & FI_ORDER_SAS ? RECORDED_ORDERED : 0) |
	       (endpoint->directs_receives ? RECORDED_DIRECTED : 0);
}

static void add_endpoint(const struct object *endpoint)
{
	struct endpoint_chunk chunk = { .fid = (uintptr_t)endpoint->fid,
					.opened_ns = endpoint->opened_ns,
					.peer_map = peers_map_number(endpoint),
					.flags = flags_of(endpoint) };

	for (const struct object_binding *binding = ACQUIRE(&endpoint->bindings); binding;
	     binding = binding->next) {
		if (binding->object->kind == KIND_CQ)
			describe_queue(&chunk, binding);
	}
	writer_append(CHUNK_ENDPOINT, &chunk, sizeof(chunk), NULL, 0);
}

void endpoints_note(struct object *endpoint)
{
	if (!endpoints_has(endpoint) &&
	    __atomic_exchange_n(&endpoint->recorded_in, endpoints_file, __ATOMIC_RELAXED) !=
		    endpoints_file &&
	    RELAXED_ADD(&count, 1) < MAX_RECORDED_ENDPOINTS)
		add_endpoint(endpoint);
}
