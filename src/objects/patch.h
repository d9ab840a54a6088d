/* Puts shims into an object's tables, and takes them out. The caller holds the lock. */
#ifndef LFI_OBJECTS_PATCH_H
#define LFI_OBJECTS_PATCH_H

#include "objects/object.h"

/* fid.ops, which leads to the object's state. */
void patch_attach(struct object *object);
void patch_detach(struct object *object);

/* The other tables, as they are now: a provider may replace or rewrite them at almost any call. */
void patch_sync(struct object *object);

/*
 * Providers compare, write through and free their tables when they enable, connect and close. So
 * they get their own pointers back for such a call, and patch_cover() follows it.
 */
void patch_expose(struct object *object);
void patch_cover(struct object *object);

/* A provider makes an alias by copying the endpoint. This gives it the provider's tables. */
void patch_strip_copy(const struct object *object, struct fid *copy);

void patch_free(struct object *object);

#endif
