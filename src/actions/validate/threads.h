/* The check `threading`. Control calls are always safe, so it is only for the data path. */
#ifndef LFI_ACTIONS_VALIDATE_THREADS_H
#define LFI_ACTIONS_VALIDATE_THREADS_H

#include "actions/validate/state.h"

/* Occupies what the threading model allows only one thread at a time. */
void threads_enter(struct checked_call *checked);

static inline void threads_leave(struct checked_call *checked)
{
	while (checked->occupied_count)
		RELEASE(&checked->occupied[--checked->occupied_count]->occupant, NULL);
}

#endif
