/* The memory that is registered under `track`, and warnings when some of it is unmapped. */
#ifndef LFI_ACTIONS_TRACK_REGIONS_H
#define LFI_ACTIONS_TRACK_REGIONS_H

#include "objects/object.h"
#include "ops/call.h"

/* Whether a release is warned of, and who else hears of each region that it hits. */
extern bool regions_warn;
extern void (*regions_on_release)(struct address_range region, enum op op, const void *caller);

/* For a call of the `mr` family that has succeeded. */
void regions_add(const struct call *call);
/* It passes over any object that was not added. */
void regions_remove(struct object *object);

/* Once memory is gone, another thread may map and register the same addresses. So ask before. */
uint64_t regions_so_far(void);

/* Warns, once each, of the first @so_far regions that lay in @range. It does not allocate. */
void regions_note_release(struct address_range range, uint64_t so_far, enum op op,
			  const void *caller);

/* A child's pages are not the ones that its parent registered. */
void regions_watch_forks(void);

#endif
