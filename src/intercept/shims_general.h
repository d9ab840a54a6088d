/* The shims that can do anything: each saves its arguments, and leaves the rest to dispatch(). */
#ifndef LFI_INTERCEPT_SHIMS_GENERAL_H
#define LFI_INTERCEPT_SHIMS_GENERAL_H

#include "ops/call.h"

void *shim_general(enum op op);

/* What a general shim does, for a shim that knows its @caller. */
int64_t shim_dispatch(enum op op, union arguments *arguments, const void *caller);

/* The last two pick the op by the object or the command. */
int shim_close(struct fid *fid);
int shim_bind(struct fid *fid, struct fid *bound, uint64_t flags);
int shim_control(struct fid *fid, int command, void *argument);

/* The program's own call on a validated channel: the checks in full, and all that is behind them.
 */
int64_t shim_validate(enum op op, union arguments *arguments, struct object *object,
		      const void *caller);

#endif
