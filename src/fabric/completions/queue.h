/*
 * The completions that lfi holds for one queue. Real ones are fetched from the provider as soon as
 * they come, which keeps its progress going, and leave in that order, each when it is due. Real
 * errors stay with the provider, which owns their data.
 */
#ifndef LFI_FABRIC_COMPLETIONS_QUEUE_H
#define LFI_FABRIC_COMPLETIONS_QUEUE_H

#include "fabric/completions/objects.h"

#define NEVER UINT64_MAX

/* How the program reads, so that consumers' hooks on that op see the real completions. */
struct read_style {
	bool wants_source;
	bool blocks;
	const void *condition;
};

/*
 * Fetches what the provider has, waiting up to @timeout_ms for the first if style->blocks. Returns
 * what its last read did.
 */
ssize_t queue_fetch(struct queue *queue, const struct read_style *style, int timeout_ms);

/* Queues the completion of a post that the provider never saw. False if the queue is full. */
bool queue_make_up(struct queue *queue, const struct entry *post, int32_t error);

/* As fi_cq_readfrom(). With -FI_EAGAIN, *@due_ns says when to look again at the latest. */
ssize_t queue_take(struct queue *queue, void *buffer, size_t count, fi_addr_t *sources,
		   uint64_t *due_ns);

/* 1 for an error of lfi's making, -FI_EAGAIN if other completions come first, else 0. */
ssize_t queue_take_error(struct queue *queue, struct held *error);

/* Notes an error entry that the program has read from the provider; NULL if there was none. */
void queue_note_real_error(struct queue *queue, const struct fi_cq_err_entry *error);

/* True if nothing is held. The wait descriptor is then raised when something is. */
bool queue_allows_sleep(struct queue *queue);
void queue_free_held(struct queue *queue);

#endif
