/* The pending op of a transmit that lfi keeps for a while, and then posts or completes itself. */
#ifndef LFI_PENDING_KEEPING_H
#define LFI_PENDING_KEEPING_H

#include "pending/following.h"

/* For a transmit that has a CQ, signalled or not. NULL if there is no room. */
struct pending_op *keeping_begin(struct call *call, const struct destination *to);

/* Just before the provider gets it. Returns the op's sequence. */
uint64_t keeping_post(struct pending_op *op, uint64_t not_before_ns);
/* The provider did not take it. NULL if the completion of a twin has ended the op meanwhile. */
struct pending_op *keeping_take_back(struct pending_op *op, uint64_t sequence);

/*
 * Gives the program its completion; with @in_line, after those of earlier posts to the peer. False
 * if the queue is full. Either way the op is no longer the caller's.
 */
bool keeping_complete(struct pending_op *op, int32_t error, bool in_line);
/* For one that has no completion. */
void keeping_forget(struct pending_op *op);

#endif
