#include "fabric/completions/objects.h"

#include "fabric/completions/queue.h"
#include "results/writer.h"

static struct ledger *ledgers;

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
	poster->has_sources =
		adoption->info ? adoption->info->caps & FI_SOURCE : parent && parent->has_sources;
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
	queue->next = queue->ledger->queues;
	queue->ledger->queues = queue;
}

static void open_ledger(struct object *domain)
{
	struct ledger *ledger = ledger_create();

	if (!ledger) {
		complain_of_memory();
		return;
	}
	ledger->next = ledgers;
	domain->completions = ledgers = ledger;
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

	if (object->kind == KIND_DOMAIN && object->channel->provider->follows)
		open_ledger(object);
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
		if (poster->has_sources)
			RELAXED_STORE(&queue->wants_sources, true);
		if (channel->altered_traits & traits[direction])
			RELAXED_STORE(&queue->holds, true);
	}
}

static void bind_counter(struct poster *poster, struct counter *counter, uint64_t flags)
{
	RELAXED_STORE(&counter->is_watched, true);
	for (flags &= COUNTER_FLAGS; flags; flags &= flags - 1)
		poster->counters[COUNTER_INDEX(flags)] = counter;
}

void completions_bind(struct object *object, struct object *bound, uint64_t flags)
{
	struct poster *poster = kind_is_fid_ep(object->kind) ? object->completions : NULL;

	if (!poster || !bound->completions || ledger_above(bound) != poster->ledger)
		return;
	if (bound->kind == KIND_CQ)
		bind_queue(poster->root, object->channel, bound->completions, flags);
	if (bound->kind == KIND_COUNTER && object->channel->fails_completions)
		bind_counter(poster->root, bound->completions, flags);
	poster = poster->root;
	if (poster->queues[DIRECTION_RECEIVE] && poster->counters[COUNTER_INDEX(FI_RECV)])
		RELAXED_STORE(&poster->queues[DIRECTION_RECEIVE]->feeds_counter, true);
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

/* What an endpoint leaves outstanding at its close never completes, held completions too. */
void completions_close(struct object *object)
{
	struct poster *poster = kind_is_fid_ep(object->kind) ? object->completions : NULL;

	if (!poster)
		return;
	ledger_lock(poster->ledger);
	ledger_each(poster->ledger, retire_if_of, poster);
	for (struct queue *queue = poster->ledger->queues; queue; queue = queue->next)
		queue_discard(queue, poster);
	ledger_unlock(poster->ledger);
	tracking_take_back(poster->ledger);
}

#define UNLINK(list, item)                         \
	do {                                       \
		__typeof__(item) *link_ = &(list); \
                                                   \
		while (*link_ != (item))           \
			link_ = &(*link_)->next;   \
		*link_ = (item)->next;             \
	} while (0)

void completions_free(struct object *object)
{
	struct ledger *ledger = object->completions;
	struct queue *queue = object->completions;

	if (!object->completions)
		return;
	if (object->kind == KIND_DOMAIN) {
		tracking_take_back(ledger);
		UNLINK(ledgers, ledger);
		ledger_free(ledger);
		return;
	}
	if (object->kind == KIND_CQ) {
		UNLINK(queue->ledger->queues, queue);
		queue_free_held(queue);
	}
	free(object->completions);
}

/* A signal handler may fork while its own thread has the lock. */
void completions_before_fork(void)
{
	for (struct ledger *ledger = ledgers; ledger; ledger = ledger->next) {
		if (RELAXED_LOAD(&ledger->holder) == &here)
			continue;
		ledger_lock(ledger);
		ledger->is_locked_for_fork = true;
	}
}

void completions_after_fork(bool in_child)
{
	for (struct ledger *ledger = ledgers; ledger; ledger = ledger->next) {
		if (!ledger->is_locked_for_fork)
			continue;
		/* The threads that were reading are not in the child. */
		for (struct queue *queue = ledger->queues; in_child && queue; queue = queue->next)
			queue->sleepers = queue->fetchers = 0;
		ledger->is_locked_for_fork = false;
		ledger_unlock(ledger);
	}
}
