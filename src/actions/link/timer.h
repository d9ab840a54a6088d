/* The one thread that lfi starts. The caller holds LOCK_LINK. */
#ifndef LFI_ACTIONS_LINK_TIMER_H
#define LFI_ACTIONS_LINK_TIMER_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Has @work called under the lock just after @due_ns, which may be UINT64_MAX, unless this is
 * called again first. The work must call it again.
 */
void timer_set(uint64_t due_ns, void (*work)(void));

/* The caller will do the work at @due_ns, and the timer should not wake meanwhile. */
void timer_stand_back(uint64_t due_ns);

/* From now on only the program's threads do the work. */
void timer_forbid(void);
/* It needs no lock. */
bool timer_is_allowed(void);

void timer_leave_parent(void);

#endif
