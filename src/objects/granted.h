/* What the provider has granted a domain or an endpoint, and demands of the program in return. */
#ifndef LFI_OBJECTS_GRANTED_H
#define LFI_OBJECTS_GRANTED_H

#include "objects/object.h"

/* A size of 0 is one that the program's fi_info does not give. */
struct granted {
	uint64_t caps;
	uint64_t mode;
	uint64_t transmit_mode, receive_mode; /* what one direction adds to that */
	uint64_t message_order;
	size_t inject_size, max_message_size, prefix_size;
	size_t transmit_iov_limit, receive_iov_limit, rma_iov_limit, mr_iov_limit;
	size_t cq_data_size;
	size_t key_size;
	uint32_t mr_mode; /* with FI_MR_LOCAL also where the older FI_LOCAL_MR is set */
	uint32_t threading;
	uint32_t resource_management;
	uint32_t api_version;
	bool completes_in_order;
};

/* FI_CONTEXT, FI_CONTEXT2, both or neither. */
static inline uint64_t granted_context_mode(const struct granted *granted, bool receives)
{
	return (granted->mode | (receives ? granted->receive_mode : granted->transmit_mode)) &
	       (FI_CONTEXT | FI_CONTEXT2);
}

/* Before 1.22 a descriptor is ignored where none is required. */
static inline bool granted_heeds_desc(const struct granted *granted)
{
	return (granted->mr_mode & (FI_MR_LOCAL | FI_MR_HMEM)) ||
	       granted->api_version >= FI_VERSION(1, 22);
}

/* These run under the objects' lock. */
void granted_open(struct object *object, const struct adoption *adoption);
void granted_free(struct object *object);

#endif
