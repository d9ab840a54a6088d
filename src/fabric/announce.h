/* Calls the consumers' lifecycle hooks. The caller holds no lock. A NULL object is passed over. */
#ifndef LFI_FABRIC_ANNOUNCE_H
#define LFI_FABRIC_ANNOUNCE_H

#include "fabric/object.h"

/* @info is what the object was opened from, or NULL. */
void announce_open(const struct object *object, const struct fi_info *info);
void announce_bind(const struct object *object, struct fid *bound, uint64_t flags);
void announce_close(struct object *object);

#endif
