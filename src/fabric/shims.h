/* The functions that go into ops tables, all generated from the op table. */
#ifndef LFI_FABRIC_SHIMS_H
#define LFI_FABRIC_SHIMS_H

#include "fabric/object.h"

/* The cheapest shim that does what @object needs in a slot; NULL if it needs none. */
void *shim_for(const struct object *object, enum table table, size_t slot);

bool is_shim(enum table table, size_t slot, const void *function);

/* The shim that can do anything. */
void *shim_general(enum op op);

/* The shim that only counts; NULL for an op that is too rare to have one. */
void *shim_counting(enum op op);

/* These pick the op by the object or the command. */
int shim_bind(struct fid *fid, struct fid *bound, uint64_t flags);
int shim_control(struct fid *fid, int command, void *argument);

#endif
