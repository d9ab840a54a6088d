/* What each descriptor of a memory region stands for. */
#ifndef LFI_OBJECTS_DESCRIPTORS_H
#define LFI_OBJECTS_DESCRIPTORS_H

#include "objects/object.h"

/* These run under the objects' lock, and pass over all but regions. */
void descriptors_open(struct object *object, const struct adoption *adoption);
void descriptors_close(struct object *object);

bool descriptor_is_of_device(const void *desc);

#endif
