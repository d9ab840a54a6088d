/* What each descriptor of a memory region stands for: on a device, or on a validated channel. */
#ifndef LFI_OBJECTS_DESCRIPTORS_H
#define LFI_OBJECTS_DESCRIPTORS_H

#include "objects/object.h"
#include "ops/call.h"
#include "ops/post.h"

struct region_facts {
	uintptr_t start, end; /* around all of its buffers */
	uint64_t access;
	const struct object *domain; /* only to compare */
	const void *closer;	     /* the return address of its fi_close(), if that was seen */
	bool is_on_device;
	bool is_closed;
};

/* After the call of the `mr` family that has opened @region. */
void descriptors_add(struct object *region, const struct call *call);
void descriptors_note_closer(struct object *region, const void *caller);
/* Under the objects' lock. It passes over any object that was not added. */
void descriptors_close(struct object *object);

/*
 * Several regions may have one descriptor, so it gives the one that suits best: one of @domain that
 * is open, holds the segment and has the @access. False if it knows none, as long after a close.
 */
bool descriptors_find(struct region_facts *found, struct post_segment segment, uint64_t access,
		      const struct object *domain);

static inline bool region_holds(const struct region_facts *region, struct post_segment segment)
{
	const uintptr_t start = (uintptr_t)segment.start;

	return start >= region->start && start <= region->end &&
	       segment.bytes <= region->end - start;
}

#endif
