/* Entering a post in the pending table, and carrying out its completion fault. */
#ifndef LFI_PENDING_POSTING_H
#define LFI_PENDING_POSTING_H

#include "ops/call.h"

/*
 * Before a rule gives the post a fault. False if it must not, because a thread that lfi cannot wake
 * is waiting for the completion.
 */
bool posting_prepare_fault(const struct call *call);

/* Whether a rule has settled that the provider never gets the post. */
bool posting_is_withheld(const struct call *call);

/* False if the provider must not see the post; call->result is then set. */
bool posting_begin(struct call *call);
/* For a post with call->pending. From the composed shim, only if the provider has refused it. */
void posting_end(struct call *call);

/* The handler of fi_cancel(), which ends a post that a rule left stuck. */
int64_t posting_cancel(struct call *call);

#endif
