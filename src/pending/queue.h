/*
 * The completions that lfi holds for one CQ. Each leaves when it is due, but never before an
 * earlier one of the same peer and direction. Real errors stay with the provider, which owns their
 * data.
 */
#ifndef LFI_PENDING_QUEUE_H
#define LFI_PENDING_QUEUE_H

#include "objects/error_notes.h"
#include "pending/table.h"

#define NEVER UINT64_MAX
#define MAX_HELD 65536

/* Entries in the CQ's format, and their sources unless that is NULL. */
struct entries {
	void *buffer;
	fi_addr_t *sources;
};

static inline bool queue_is_empty(const struct cq_state *cq)
{
	return !RELAXED_LOAD(&cq->held_count);
}

static inline bool queue_is_full(const struct cq_state *cq)
{
	return RELAXED_LOAD(&cq->held_count) >= MAX_HELD;
}

/*
 * Takes in @count completions that the provider has just given. If @may_pass, those that no rule
 * alters and that nothing held precedes stay at the start of @entries. Returns how many did.
 */
size_t queue_admit(struct cq_state *cq, struct entries entries, size_t count, bool may_pass);

/* Makes room for @count completions that may not pass. False without memory. */
bool queue_reserve(struct cq_state *cq, size_t count);

/* When a read should look again: 0 if a completion is due, NEVER if none is held. */
uint64_t queue_next_due(struct cq_state *cq);

/* As fi_cq_readfrom(). @provider_has_error: its last read said -FI_EAVAIL. */
ssize_t queue_take(struct cq_state *cq, struct entries entries, size_t count,
		   bool provider_has_error);

/* 1 for an error of lfi's making, -FI_EAGAIN if other completions come first, else 0. */
ssize_t queue_take_error(struct cq_state *cq, struct held *error);

/* Ends the post of an entry that the program has read from the provider, and files @note. */
void queue_note_real_error(struct cq_state *cq, const struct fi_cq_err_entry *error,
			   struct error_chunk *note);

/* These need the table's lock. */

/*
 * Queues the completion of a post that the provider never saw. A transmit's waits for those of
 * earlier ones if its stage is STAGE_COMPLETED. False if the queue is full.
 */
bool queue_make_up(struct pending_op *op, int32_t error);
/* Forgets the completions of a closed endpoint. */
void queue_discard(struct cq_state *cq, const struct endpoint_state *endpoint);

void queue_free(struct cq_state *cq);

#endif
