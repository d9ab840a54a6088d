/* Keeps the state of state.h in step with the objects. */
#ifndef LFI_PENDING_LIFETIME_H
#define LFI_PENDING_LIFETIME_H

#include "objects/object.h"

/* Has fork() hold the tables' locks. False without memory. */
bool pending_watch_forks(void);

/* These run under the objects' lock. */
void pending_opened(struct object *object, const struct adoption *adoption);
void pending_bound(struct object *object, struct object *bound, uint64_t flags);
void pending_closed(struct object *object);
void pending_freed(struct object *object);

/* After FI_SETOPSFLAG. It needs no lock. */
void pending_set_flags(struct object *object, uint64_t flags);

#endif
