/* Chooses the shim for each slot of an object. */
#ifndef LFI_INTERCEPT_CHOOSE_H
#define LFI_INTERCEPT_CHOOSE_H

#include "objects/object.h"

/* See struct object_callbacks. */
void *choose_shim(const struct object *object, enum table table, size_t slot);
bool is_shim(enum table table, size_t slot, const void *function);

#endif
