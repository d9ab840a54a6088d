/*
 * The pending table: the posts of one domain whose completions the program has not got yet.
 *
 * Contexts belong to the provider, so lfi cannot mark a post. It finds it again by context and CQ.
 * Contexts may repeat or be NULL: then the oldest post that fits is the one.
 */
#ifndef LFI_PENDING_TABLE_H
#define LFI_PENDING_TABLE_H

#include <sched.h>

#include "pending/state.h"

enum pending_end {
	END_COMPLETED,	/* the program has its completion, good or bad */
	END_NO_MESSAGE, /* the same, for a probe that found nothing */
	END_REFUSED,	/* the provider did not take it */
	END_ABANDONED,	/* its endpoint was closed */
};

/* Hears of the posts that are made with OBSERVE_PENDING. The first three run under the lock. */
struct pending_watcher {
	void (*posted)(struct pending_op *op, struct call *call);
	/* A receive has got @entry, whose format has @size bytes. */
	void (*arrived)(const struct pending_op *op, const struct fi_cq_tagged_entry *entry,
			size_t size);
	void (*retired)(const struct pending_op *op, enum pending_end end);
	void (*polled)(void); /* a CQ was read in vain */
	void (*counter_called)(struct counter_state *counter, const struct call *call,
			       int64_t result);
};

/* Set before any post is followed, if at all. */
extern const struct pending_watcher *pending_watcher;
/* Settles, under the lock, the fault of one completion of a receive that rules may alter. */
extern void (*pending_judge)(struct pending_op *op, const struct fi_cq_tagged_entry *entry,
			     size_t size, const fi_addr_t *source);

/* Takes over, under the lock, the checksum of an op that ends. */
extern void (*pending_hands_over)(struct checksum *checksum, enum pending_end end);
/* On a CQ with has_own_posts: whether @context is lfi's own. If so, its post has ended. */
extern bool (*pending_ends_own)(void *context, bool has_failed);

/* No provider or hook is called under this lock. */
static ALWAYS_INLINE void pending_lock(struct pending_table *table)
{
	const void *none = NULL;

	while (unlikely(!__atomic_compare_exchange_n(&table->holder, &none, &here, true,
						     __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))) {
		none = NULL;
		sched_yield();
	}
}

static ALWAYS_INLINE void pending_unlock(struct pending_table *table)
{
	RELEASE(&table->holder, NULL);
}

/* A multi-receive buffer has many completions, of which the last says so. */
static inline bool pending_ends_with(const struct pending_op *op, uint64_t completion_flags)
{
	return !(op->flags & FI_MULTI_RECV) || (completion_flags & FI_MULTI_RECV);
}

/* A multi-receive buffer may be released by a completion of its own. */
static inline bool brings_message(uint64_t completion_flags)
{
	return completion_flags != FI_MULTI_RECV;
}

/* NULL without memory. */
struct pending_table *pending_table_create(void);
void pending_table_free(struct pending_table *table);

/* The rest need the table's lock. */

bool pending_grow(struct pending_table *table);

/*
 * A record on @endpoint's list, with the next sequence. The caller describes the post in it, and
 * sets its stage or calls pending_await(). NULL if there is no room.
 */
static ALWAYS_INLINE struct pending_op *pending_add(struct endpoint_state *endpoint)
{
	struct pending_table *table = endpoint->table;
	struct pending_op *op;

	if (unlikely(!table->spare) && !pending_grow(table))
		return NULL;
	op = table->spare;
	table->spare = op->next;
	op->sequence = ++table->sequence;
	op->endpoint = endpoint;
	op->has_fault = op->is_watched = false;
	op->sibling = endpoint->ops;
	op->link = &endpoint->ops;
	if (endpoint->ops)
		endpoint->ops->link = &op->sibling;
	endpoint->ops = op;
	return op;
}

/* The provider has given the post's last completion, which lfi holds. */
void pending_complete(struct pending_op *op);
/* Made-up completions stop waiting for the posted transmit. */
void pending_pass_over(struct pending_op *op);
/* The one end of every record. */
void pending_retire(struct pending_op *op, enum pending_end end);

/* Has the posted receive fail with op->fault.error, or takes that back. */
void pending_count_failure(struct pending_op *op, int32_t change);

/* Gives the posted receive another fault, which may be an empty one. */
void pending_replace_fault(struct pending_op *op, const struct completion_fault *fault);

/* Visits the posted ops, until @visit returns true for one, which is then returned. */
struct pending_op *pending_find(const struct pending_table *table,
				bool (*visit)(struct pending_op *op, void *data), void *data);

#endif
