/* The pending table's hashing, inline for the post and the completion whose context is unique. */
#ifndef LFI_PENDING_LOOKUP_H
#define LFI_PENDING_LOOKUP_H

#include "base/random.h"
#include "pending/state.h"

#define TRANSMIT_FLAGS (FI_SEND | FI_READ | FI_WRITE)
#define FAMILY_FLAGS (FI_MSG | FI_TAGGED | FI_RMA | FI_ATOMIC | FI_COLLECTIVE)
#define REMOTE_FLAGS (FI_REMOTE_READ | FI_REMOTE_WRITE)

/* The top bit keeps twins in buckets of their own. */
static inline uint64_t hash_of(const struct cq_state *cq, const void *context, enum chain chain,
			       uint64_t tag)
{
	const uint64_t key = (uintptr_t)context + (uintptr_t)cq;

	if (chain == CHAIN_FIRST)
		return key * RANDOM_STEP >> 1;
	return random_mix(key + chain + (chain == CHAIN_BY_TAG ? tag * RANDOM_STEP : 0)) | BIT(63);
}

static inline struct bucket *bucket_of(const struct pending_table *table, uint64_t hash)
{
	return &table->buckets[hash >> (64 - table->bucket_bits)];
}

static inline void link_last(struct bucket *bucket, struct pending_op *op)
{
	op->next = NULL;
	op->previous = bucket->last;
	*(bucket->last ? &bucket->last->next : &bucket->first) = op;
	bucket->last = op;
}

static ALWAYS_INLINE struct pending_op *first_with(const struct bucket *bucket,
						   const struct cq_state *cq, const void *context)
{
	struct pending_op *op = bucket->first;

	while (op && (op->context != context || op->cq != cq))
		op = op->next;
	return op;
}

static inline void list_transmit(struct pending_op *op)
{
	op->transmit_link = &op->cq->transmits;
	op->older_transmit = op->cq->transmits;
	if (op->older_transmit)
		op->older_transmit->transmit_link = &op->older_transmit;
	op->cq->transmits = op;
}

/* Providers leave flags out, and some formats have none, so only a contradiction rules out. */
static ALWAYS_INLINE bool flags_fit(uint64_t posted, const void *context, uint64_t flags)
{
	if (unlikely(flags == FI_MULTI_RECV)) /* it only releases a buffer */
		return posted & FI_MULTI_RECV;
	/* A remote write uses up a receive on some providers, and then it has that context. */
	if (unlikely(flags & REMOTE_FLAGS))
		return context && (is_receive(posted) || (flags & TRANSMIT_FLAGS));
	if ((flags & (FI_RECV | TRANSMIT_FLAGS)) && is_receive(flags) != is_receive(posted))
		return false;
	return !(flags & FAMILY_FLAGS) || (flags & posted & FAMILY_FLAGS);
}

/* The rest need the table's lock. These two are the rare parts of the two after them. */
void pending_await_twin(struct pending_table *table, struct pending_op *op);
struct pending_op *pending_match_slowly(struct cq_state *cq, const void *context, uint64_t flags,
					const uint64_t *tag);

/* The provider gets the post, so that pending_match() must find it. */
static ALWAYS_INLINE void pending_await(struct pending_op *op)
{
	struct pending_table *table = op->endpoint->table;
	const uint64_t hash = hash_of(op->cq, op->context, CHAIN_FIRST, 0);
	struct bucket *bucket = bucket_of(table, hash);

	op->stage = STAGE_POSTED;
	if (!is_receive(op->flags))
		list_transmit(op);
	if (first_with(bucket, op->cq, op->context)) {
		pending_await_twin(table, op);
		return;
	}
	op->chain = CHAIN_FIRST;
	op->hash = hash;
	link_last(bucket, op);
}

/* The post that a completion from @cq belongs to, or NULL. @tag is NULL if it carries none. */
static ALWAYS_INLINE struct pending_op *pending_match(struct cq_state *cq, const void *context,
						      uint64_t flags, const uint64_t *tag)
{
	const struct pending_table *table = cq->table;
	struct pending_op *op;

	if (unlikely(table->twin_count || table->has_shared_receives))
		return pending_match_slowly(cq, context, flags, tag);
	op = first_with(bucket_of(table, hash_of(cq, context, CHAIN_FIRST, 0)), cq, context);
	return op && flags_fit(op->flags, context, flags) ? op : NULL;
}

#endif
