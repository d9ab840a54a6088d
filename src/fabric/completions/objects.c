#include "fabric/completions/objects.h"

#include "fabric/completions/queue.h"
#include "results/writer.h"

static struct ledger *ledger_above(const struct object *object)
{
	while (object && object->kind != KIND_DOMAIN)
		object = object->parent;
	return object ? object->completions : NULL;
}

static void set_flags(struct poster *poster, uint64_t flags)
{
	const uint64_t op_flags = flags & ~(FI_TRANSMIT | FI_RECV);

	if (flags & FI_TRANSMIT)
		RELAXED_STORE(&poster->op_flags[DIRECTION_TRANSMIT], op_flags);
	if (flags & FI_RECV)
		RELAXED_STORE(&poster->op_flags[DIRECTION_RECEIVE], op_flags);
}

static void open_poster(struct poster *poster, const struct object *object,
			const struct adoption *adoption)
{
	const struct poster *parent =
		kind_is_fid_ep(object->parent->kind) ? object->parent->completions : NULL;
	const struct fi_tx_attr *transmit = MEMBER(adoption->info, tx_attr);
	const struct fi_rx_attr *receive = MEMBER(adoption->info, rx_attr);

	poster->ledger = ledger_above(object);
	poster->root = parent && adoption->is_alias ? parent->root : poster;
	poster->is_shared = object->kind == KIND_SHARED_RX;
	for (enum direction direction = 0; parent && direction < DIRECTION_COUNT; direction++)
		poster->op_flags[direction] = parent->op_flags[direction];
	if (adoption->is_alias)
		set_flags(poster, ((const struct fi_alias *)adoption->attr)->flags);
	else if (object->kind == KIND_TX_CONTEXT)
		transmit = adoption->attr;
	else if (object->kind == KIND_RX_CONTEXT || object->kind == KIND_SHARED_RX)
		receive = adoption->attr;
	if (transmit)
		poster->op_flags[DIRECTION_TRANSMIT] = transmit->op_flags;
	if (receive)
		poster->op_flags[DIRECTION_RECEIVE] = receive->op_flags;
}

static void open_queue(struct queue *queue, struct object *object, const struct fi_cq_attr *attr)
{
	queue->ledger = ledger_above(object);
	queue->object = object;
	queue->entry_size = object->entry_size;
	queue->can_wait = MEMBER(attr, wait_obj) != FI_WAIT_NONE;
	queue->waits_by_yielding = MEMBER(attr, wait_obj) == FI_WAIT_YIELD;
}

static void *allocate(struct object *object, size_t size)
{
	object->completions = calloc(1, size);
	if (!object->completions)
		complain_of_memory();
	return object->completions;
}

void completions_open(struct object *object, const struct adoption *adoption)
{
	static bool said_format;

	if (object->kind == KIND_DOMAIN && object->channel->provider->follows) {
		object->completions = ledger_create();
		if (!object->completions)
			complain_of_memory();
	}
	if (!ledger_above(object))
		return;
	if (kind_is_fid_ep(object->kind) && allocate(object, sizeof(struct poster)))
		open_poster(object->completions, object, adoption);
	if (object->kind == KIND_COUNTER && allocate(object, sizeof(struct counter)))
		*(struct counter *)object->completions =
			(struct counter){ .ledger = ledger_above(object), .object = object };
	if (object->kind != KIND_CQ)
		return;
	if (!object->entry_size)
		complain_once(&said_format,
			      "a queue's format is newer than lfi; its completions are left alone");
	else if (allocate(object, sizeof(struct queue)))
		open_queue(object->completions, object, adoption->attr);
}

static void bind_queue(struct poster *poster, const struct channel *channel, struct queue *queue,
		       uint64_t flags)
{
	const uint64_t bind_flags[DIRECTION_COUNT] = { FI_TRANSMIT, FI_RECV };
	const uint32_t traits[DIRECTION_COUNT] = { (OP_POST | OP_COLLECTIVE) & ~OP_RECV, OP_RECV };

	for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
		if (!(flags & bind_flags[direction]) ||
		    !(channel->followed_traits & traits[direction]))
			continue;
		poster->queues[direction] = queue;
		poster->selective[direction] = flags & FI_SELECTIVE_COMPLETION;
		RELAXED_STORE(&queue->is_followed, true);
		if (channel->altered_traits & traits[direction])
			RELAXED_STORE(&queue->holds, true);
	}
}

void completions_bind(struct object *object, struct object *bound, uint64_t flags)
{
	struct poster *poster = kind_is_fid_ep(object->kind) ? object->completions : NULL;

	if (!poster || !bound->completions || ledger_above(bound) != poster->ledger)
		return;
	if (bound->kind == KIND_CQ)
		bind_queue(poster->root, object->channel, bound->completions, flags);
	if (bound->kind != KIND_COUNTER || !object->channel->fails_completions)
		return;
	RELAXED_STORE(&((struct counter *)bound->completions)->is_watched, true);
	for (flags &= COUNTER_FLAGS; flags; flags &= flags - 1)
		poster->root->counters[COUNTER_INDEX(flags)] = bound->completions;
}

void completions_set_flags(struct object *object, uint64_t flags)
{
	if (kind_is_fid_ep(object->kind) && object->completions)
		set_flags(object->completions, flags);
}

static void retire_if_of(struct entry *entry, void *data)
{
	const struct poster *poster = data;

	if (entry->poster == poster)
		entry_retire(poster->ledger, entry);
}

/* What an endpoint leaves outstanding at its close never completes. */
void completions_close(struct object *object)
{
	struct poster *poster = kind_is_fid_ep(object->kind) ? object->completions : NULL;

	if (!poster)
		return;
	ledger_lock(poster->ledger);
	ledger_each(poster->ledger, retire_if_of, poster);
	ledger_unlock(poster->ledger);
	tracking_take_back(poster->ledger);
}

void completions_free(struct object *object)
{
	if (!object->completions)
		return;
	if (object->kind == KIND_DOMAIN) {
		tracking_take_back(object->completions);
		ledger_free(object->completions);
		return;
	}
	if (object->kind == KIND_CQ)
		queue_free_held(object->completions);
	free(object->completions);
}
