#include "pending/lifetime.h"

#include "pending/queue.h"
#include "results/writer.h"
#include "runtime/fork.h"
#include "runtime/lock.h"

#define UNLINK(list, item)                         \
	do {                                       \
		__typeof__(item) *link_ = &(list); \
                                                   \
		while (*link_ != (item))           \
			link_ = &(*link_)->next;   \
		*link_ = (item)->next;             \
	} while (0)

static struct pending_table *tables;

static struct pending_table *table_above(const struct object *object)
{
	const struct object *domain = object_above(object, KIND_DOMAIN);

	return domain ? domain->pending : NULL;
}

static void *check_memory(void *memory)
{
	if (!memory)
		complain_of_memory();
	return memory;
}

static void set_flags(struct endpoint_state *endpoint, uint64_t flags)
{
	const uint64_t op_flags = flags & ~(FI_TRANSMIT | FI_RECV);

	if (flags & FI_TRANSMIT)
		RELAXED_STORE(&endpoint->op_flags[DIRECTION_TRANSMIT], op_flags);
	if (flags & FI_RECV)
		RELAXED_STORE(&endpoint->op_flags[DIRECTION_RECEIVE], op_flags);
}

static void open_endpoint(struct object *object, const struct adoption *adoption)
{
	const struct endpoint_state *parent = object->parent->endpoint;
	const struct fi_tx_attr *transmit = MEMBER(adoption->info, tx_attr);
	const struct fi_rx_attr *receive = MEMBER(adoption->info, rx_attr);
	struct endpoint_state *endpoint = check_memory(calloc(1, sizeof(*endpoint)));

	if (!endpoint)
		return;
	endpoint->table = table_above(object);
	endpoint->object = object;
	endpoint->has_receive_rules = object->channel->altered_traits & OP_RECV;
	endpoint->root = parent && adoption->is_alias ? parent->root : endpoint;
	endpoint->is_shared = object->kind == KIND_SHARED_RX;
	endpoint->is_connected = object->channel->type == ENDPOINT_MSG && !endpoint->is_shared;
	endpoint->has_sources =
		adoption->info ? adoption->info->caps & FI_SOURCE : parent && parent->has_sources;
	for (enum direction direction = 0; parent && direction < DIRECTION_COUNT; direction++)
		endpoint->op_flags[direction] = parent->op_flags[direction];
	if (adoption->is_alias)
		set_flags(endpoint, ((const struct fi_alias *)adoption->attr)->flags);
	else if (object->kind == KIND_TX_CONTEXT)
		transmit = adoption->attr;
	else if (object->kind == KIND_RX_CONTEXT || object->kind == KIND_SHARED_RX)
		receive = adoption->attr;
	if (transmit)
		endpoint->op_flags[DIRECTION_TRANSMIT] = transmit->op_flags;
	if (receive)
		endpoint->op_flags[DIRECTION_RECEIVE] = receive->op_flags;
	pending_lock(endpoint->table);
	endpoint->table->has_shared_receives |= endpoint->is_shared;
	pending_unlock(endpoint->table);
	object->endpoint = endpoint;
}

static void open_cq(struct object *object, const struct fi_cq_attr *attr)
{
	static bool said_format;
	struct pending_table *table = table_above(object);

	if (!object->entry_size) {
		complain_once(&said_format,
			      "a queue's format is newer than lfi; its completions are left alone");
		return;
	}
	object->cq = check_memory(malloc(sizeof(*object->cq)));
	if (!object->cq)
		return;
	*object->cq = (struct cq_state){
		.next = table->cqs,
		.table = table,
		.object = object,
		.entry_size = object->entry_size,
		.can_wait = MEMBER(attr, wait_obj) != FI_WAIT_NONE,
		.waits_by_yielding = MEMBER(attr, wait_obj) == FI_WAIT_YIELD,
	};
	table->cqs = object->cq;
}

static void open_counter(struct object *object)
{
	object->counter = check_memory(malloc(sizeof(*object->counter)));
	if (object->counter)
		*object->counter =
			(struct counter_state){ .table = table_above(object), .object = object };
}

static void open_domain(struct object *object)
{
	object->pending = check_memory(pending_table_create());
	if (!object->pending)
		return;
	object->pending->next = tables;
	tables = object->pending;
}

void pending_opened(struct object *object, const struct adoption *adoption)
{
	if (object->kind == KIND_DOMAIN && object->channel->follows_posts)
		open_domain(object);
	if (!table_above(object))
		return;
	if (kind_is_fid_ep(object->kind))
		open_endpoint(object, adoption);
	else if (object->kind == KIND_COUNTER)
		open_counter(object);
	else if (object->kind == KIND_CQ)
		open_cq(object, adoption->attr);
}

static void bind_cq(struct endpoint_state *endpoint, const struct channel *channel,
		    struct cq_state *cq, uint64_t flags)
{
	const uint64_t bind_flags[DIRECTION_COUNT] = { FI_TRANSMIT, FI_RECV };
	const uint32_t traits[DIRECTION_COUNT] = { (OP_POST | OP_COLLECTIVE) & ~OP_RECV, OP_RECV };

	for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
		if (!(flags & bind_flags[direction]) ||
		    !(channel->followed_traits & traits[direction]))
			continue;
		endpoint->cqs[direction] = cq;
		endpoint->selective[direction] = flags & FI_SELECTIVE_COMPLETION;
		RELAXED_STORE(&cq->is_followed, true);
		if (endpoint->has_sources)
			RELAXED_STORE(&cq->wants_sources, true);
		if (channel->altered_traits & traits[direction])
			RELAXED_STORE(&cq->may_be_altered, true);
	}
}

static void bind_counter(struct endpoint_state *endpoint, const struct channel *channel,
			 struct counter_state *counter, uint64_t flags)
{
	if (channel->fails_completions)
		RELAXED_STORE(&counter->may_be_altered, true);
	if (channel->watches_counters && channel->followed_traits)
		RELAXED_STORE(&counter->is_watched, true);
	endpoint->has_counters = true;
	counter->kinds |= flags & COUNTER_FLAGS;
	for (flags &= COUNTER_FLAGS; flags; flags &= flags - 1)
		endpoint->counters[COUNTER_INDEX(flags)] = counter;
}

void pending_bound(struct object *object, struct object *bound, uint64_t flags)
{
	struct endpoint_state *endpoint = object->endpoint ? object->endpoint->root : NULL;

	if (!endpoint || table_above(bound) != endpoint->table)
		return;
	if (bound->cq)
		bind_cq(endpoint, object->channel, bound->cq, flags);
	if (bound->counter)
		bind_counter(endpoint, object->channel, bound->counter, flags);
	if (object->channel->fails_completions && endpoint->cqs[DIRECTION_RECEIVE] &&
	    counter_for(endpoint, FI_RECV))
		RELAXED_STORE(&endpoint->cqs[DIRECTION_RECEIVE]->is_fetched_aside, true);
	if (object->channel->is_linked && endpoint->cqs[DIRECTION_TRANSMIT])
		RELAXED_STORE(&endpoint->cqs[DIRECTION_TRANSMIT]->is_fetched_aside, true);
}

void pending_set_flags(struct object *object, uint64_t flags)
{
	if (object->endpoint)
		set_flags(object->endpoint, flags);
}

/* What an endpoint leaves outstanding at its close never completes, held completions too. */
void pending_closed(struct object *object)
{
	struct endpoint_state *endpoint = object->endpoint;

	if (!endpoint)
		return;
	pending_lock(endpoint->table);
	for (struct cq_state *cq = endpoint->table->cqs; cq && endpoint->held_count; cq = cq->next)
		queue_discard(cq, endpoint);
	while (endpoint->ops)
		pending_retire(endpoint->ops, END_ABANDONED);
	pending_unlock(endpoint->table);
}

void pending_freed(struct object *object)
{
	if (object->pending) {
		UNLINK(tables, object->pending);
		pending_table_free(object->pending);
	}
	if (object->cq) {
		UNLINK(object->cq->table->cqs, object->cq);
		queue_free(object->cq);
	}
	free(object->cq);
	free(object->endpoint);
	free(object->counter);
}

/* A signal handler may fork while its own thread has the lock. */
static void before_fork(void)
{
	lock_take(LOCK_OBJECTS);
	for (struct pending_table *table = tables; table; table = table->next) {
		if (RELAXED_LOAD(&table->holder) == &here)
			continue;
		pending_lock(table);
		table->is_locked_for_fork = true;
	}
}

static void after_fork(void)
{
	for (struct pending_table *table = tables; table; table = table->next) {
		if (!table->is_locked_for_fork)
			continue;
		table->is_locked_for_fork = false;
		pending_unlock(table);
	}
	lock_drop(&(enum lock){ LOCK_OBJECTS });
}

/* The threads that were reading are not in the child. */
static void leave_parent(void)
{
	for (const struct pending_table *table = tables; table; table = table->next) {
		for (struct cq_state *cq = table->cqs; cq && table->is_locked_for_fork;
		     cq = cq->next)
			cq->sleepers = cq->early_sleepers = cq->fetchers = 0;
	}
	after_fork();
}

bool pending_watch_forks(void)
{
	static struct fork_handler handler = { .before = before_fork,
					       .in_parent = after_fork,
					       .in_child = leave_parent };

	return fork_watch(&handler);
}
