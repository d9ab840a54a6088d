/*
 * The posts of one domain whose completions have not come yet.
 *
 * Contexts belong to the provider, so lfi cannot mark a post. It finds it again by context and
 * queue. Contexts may repeat or be NULL: then the oldest post that fits is the one.
 */
#ifndef LFI_FABRIC_COMPLETIONS_LEDGER_H
#define LFI_FABRIC_COMPLETIONS_LEDGER_H

#include <sched.h>

#include "actions/thread.h"
#include "ops/rows.h"

struct queue;
struct poster;
struct counter;

struct entry {
	struct entry *next, *previous; /* in its bucket, oldest first */
	void *context;
	struct queue *queue; /* NULL for a shared receive context, whose posts complete anywhere */
	uint64_t flags;	     /* as its completion has them */
	uint64_t tag, ignore;
	uint64_t sequence; /* the order of posting; 0 once it is removed */
	uint64_t bytes;
	struct poster *poster;
	struct counter *counter;
	struct fate fate;
	/* For `track`; the first is 0 without it. */
	uint64_t posted_ns;
	struct latencies_chunk *latencies;
	struct pending_slot *slot;
	bool is_probe;
	bool is_parked; /* a probe that has completed, and is only kept on the list */
};

struct bucket {
	struct entry *first, *last;
};

struct ledger {
	const void *holder; /* the thread that has the lock, which also guards the queues */
	struct ledger *next;
	struct queue *queues;
	bool is_locked_for_fork;
	bool has_shared_receives;
	uint32_t bucket_bits;
	uint32_t count;
	uint64_t sequence;
	struct bucket *buckets;
	struct entry *spare;
	struct entry_block *blocks;
	struct pending_slot *free_slots;
	uint32_t free_slot_count;
	uint32_t generation; /* of the process whose file the slots are in */
};

/* Nothing slow happens under this lock, and no provider or hook is called. */
static inline void ledger_lock(struct ledger *ledger)
{
	const void *none = NULL;

	while (unlikely(!__atomic_compare_exchange_n(&ledger->holder, &none, &here, true,
						     __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))) {
		none = NULL;
		sched_yield();
	}
}

static inline void ledger_unlock(struct ledger *ledger)
{
	RELEASE(&ledger->holder, NULL);
}

/* A multi-receive buffer has many completions, of which the last says so. */
static inline bool entry_ends_with(const struct entry *post, uint64_t completion_flags)
{
	return !(post->flags & FI_MULTI_RECV) || (completion_flags & FI_MULTI_RECV);
}

static inline bool is_receive(uint64_t completion_flags)
{
	return completion_flags & FI_RECV;
}

/* NULL without memory. */
struct ledger *ledger_create(void);
void ledger_free(struct ledger *ledger);

/* The rest need the ledger's lock. */

/* A copy of @post with the next sequence, and no slot. NULL if there is no room. */
struct entry *ledger_add(struct ledger *ledger, const struct entry *post);
void ledger_remove(struct ledger *ledger, struct entry *entry);

/* The post that @completion from @queue belongs to, or NULL. @has_tag: its format carries one. */
struct entry *ledger_match(const struct ledger *ledger, const struct queue *queue,
			   const struct fi_cq_tagged_entry *completion, bool has_tag);

/* The oldest FATE_STUCK post of @poster with @context, or NULL. */
struct entry *ledger_find_stuck(const struct ledger *ledger, const struct queue *queue,
				const struct poster *poster, const void *context);

/* @visit may remove the entry that it is given. */
void ledger_each(struct ledger *ledger, void (*visit)(struct entry *entry, void *data), void *data);

#endif
