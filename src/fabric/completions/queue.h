/*
 * The completions that lfi holds for one CQ. They leave in the order in which they came, each when
 * it is due. Real errors stay with the provider, which owns their data. Nothing here calls it.
 */
#ifndef LFI_FABRIC_COMPLETIONS_QUEUE_H
#define LFI_FABRIC_COMPLETIONS_QUEUE_H

#include "fabric/completions/objects.h"

#define NEVER UINT64_MAX

/* Entries in the CQ's format, and their sources unless that is NULL. */
struct entries {
	void *buffer;
	fi_addr_t *sources;
};

static inline bool queue_is_empty(const struct queue *queue)
{
	return !RELAXED_LOAD(&queue->held_count);
}

static inline bool queue_is_full(const struct queue *queue)
{
	return RELAXED_LOAD(&queue->held_count) >= MAX_HELD;
}

/*
 * Takes in @count completions that the provider has just given. If @may_pass, those that no rule
 * alters and that nothing held precedes stay at the start of @entries. Returns how many did.
 */
size_t queue_admit(struct queue *queue, struct entries entries, size_t count, bool may_pass);

/* Makes room for @count completions that may not pass. False without memory. */
bool queue_reserve(struct queue *queue, size_t count);

/* Queues the completion of a post that the provider never saw. False if the queue is full. */
bool queue_make_up(struct queue *queue, const struct entry *post, int32_t error);

/* When a read should look again: 0 if a completion is due, NEVER if none is held. */
uint64_t queue_next_due(struct queue *queue);

/* As fi_cq_readfrom(). @provider_has_error: its last read said -FI_EAVAIL. */
ssize_t queue_take(struct queue *queue, struct entries entries, size_t count,
		   bool provider_has_error);

/* 1 for an error of lfi's making, -FI_EAGAIN if other completions come first, else 0. */
ssize_t queue_take_error(struct queue *queue, struct held *error);

/* Notes an error entry that the program has read from the provider. */
void queue_note_real_error(struct queue *queue, const struct fi_cq_err_entry *error);

/* Forgets the completions of a closed endpoint. The ledger's lock is held. */
void queue_discard(struct queue *queue, const struct poster *poster);
void queue_free_held(struct queue *queue);

#endif
