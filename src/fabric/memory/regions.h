/* The memory that is registered under `track`, and warnings when some of it is unmapped. */
#ifndef LFI_FABRIC_MEMORY_REGIONS_H
#define LFI_FABRIC_MEMORY_REGIONS_H

#include "fabric/object.h"

/* Both pass over an object that is NULL, or already in the state asked for. */
void regions_add(struct object *region, const struct iovec *iov, size_t count);
void regions_remove(struct object *region);

/* Once memory is gone, another thread may map and register the same addresses. So ask before. */
uint64_t regions_so_far(void);

/* Warns, once each, of the first @so_far regions that lay in @range. It does not allocate. */
void regions_note_release(struct address_range range, uint64_t so_far, enum op op,
			  const void *caller);

/* A child's pages are not the ones that its parent registered. */
void regions_leave_parent(void);

#endif
