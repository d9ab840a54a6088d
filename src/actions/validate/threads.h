/* The check `threading`. Control calls are always safe, so it is only for the data path. */
#ifndef LFI_ACTIONS_VALIDATE_THREADS_H
#define LFI_ACTIONS_VALIDATE_THREADS_H

#include "actions/validate/state.h"

/* False if a thread is there. */
static ALWAYS_INLINE bool seat_take(struct seat *seat, enum op op, const void *caller)
{
	struct thread *none = NULL;

	if (!__atomic_compare_exchange_n(&seat->occupant, &none, here.thread, false,
					 __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
		return false;
	RELAXED_STORE(&seat->call.caller, caller);
	RELAXED_STORE(&seat->call.op, op);
	return true;
}

/* Occupies what the threading model allows only one thread at a time. */
void threads_enter(struct checked_call *checked);

static inline void threads_leave(struct checked_call *checked)
{
	while (checked->occupied_count)
		RELEASE(&checked->occupied[--checked->occupied_count]->occupant, NULL);
}

#endif
