#ifndef LFI_FABRIC_COMPLETIONS_POSTING_H
#define LFI_FABRIC_COMPLETIONS_POSTING_H

#include "ops/rows.h"

struct object;

/* The manager of fi_cancel(), which ends a post that a rule left stuck. */
ssize_t posting_cancel(struct fid *fid, void *context);

/* For a post that enters no ledger: a probe that it follows is no longer waited for. */
void posting_end_probe(const struct object *endpoint);

#endif
