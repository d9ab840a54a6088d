/* An object's life: adopting, binding and closing it. */
#ifndef LFI_OBJECTS_LIFETIME_H
#define LFI_OBJECTS_LIFETIME_H

#include "objects/object.h"

/* Starts to track @fid, and patches it. NULL if it has no close, or memory ran out. */
struct object *object_adopt(void *fid, const struct adoption *adoption);

void object_note_binding(struct object *object, struct object *bound, uint64_t flags);

/* Closes the object with the provider's own close, and forgets it if that worked. */
int object_close(struct object *object);

#endif
