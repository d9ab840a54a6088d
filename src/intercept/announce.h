/* Calls the consumers' lifecycle hooks. The caller holds no lock. */
#ifndef LFI_INTERCEPT_ANNOUNCE_H
#define LFI_INTERCEPT_ANNOUNCE_H

#include "objects/object.h"

/* @info is what the object was opened from, or NULL. A NULL object is passed over. */
void announce_open(const struct object *object, const struct fi_info *info);
void announce_bind(const struct object *object, struct fid *bound, uint64_t flags);
void announce_close(struct object *object);

#endif
