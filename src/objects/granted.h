/* What the provider has granted a domain or an endpoint, and demands of the program in return. */
#ifndef LFI_OBJECTS_GRANTED_H
#define LFI_OBJECTS_GRANTED_H

#include "objects/object.h"

struct granted {
	uint64_t caps;
	uint64_t message_order;
	size_t inject_size;
	size_t key_size;
	uint32_t mr_mode; /* with FI_MR_LOCAL also where the older FI_LOCAL_MR is set */
	uint32_t threading;
	bool completes_in_order;
};

/* These run under the objects' lock. */
void granted_open(struct object *object, const struct adoption *adoption);
void granted_free(struct object *object);

#endif
