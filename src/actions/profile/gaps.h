/* Judges the time between two calls of a thread. docs/architecture.md has the reasoning. */
#ifndef LFI_ACTIONS_PROFILE_GAPS_H
#define LFI_ACTIONS_PROFILE_GAPS_H

#include "actions/profile/state.h"
#include "base/clock.h"

/* What a library may take between two calls; and between two polls in vain. */
#define STEP_NS (5 * NS_PER_US)
#define LOOP_NS (15 * NS_PER_US)
/* Intel MPI spins on shared memory for this long between its polls. So many such gaps may show it.
 */
#define SLOW_LOOP_NS (300 * NS_PER_US)
#define SLOW_LOOP_GAPS 8
/* On some processors it takes longer. That many gaps in a row, of up to this, tell how long. */
#define SLOWEST_LOOP_NS (2 * NS_PER_MS)
/* What a thread may take to lose its core and come back to cold caches. */
#define SWITCH_NS (40 * NS_PER_US)
/* And to sleep and be woken. */
#define WAKE_NS (200 * NS_PER_US)
/* More than MPI sleeps inside a blocking call. */
#define LONG_SLEEP_NS (5 * NS_PER_MS)
/* Polling in vain for this long is a wait, however it ends. */
#define SURE_NS (50 * NS_PER_US)
/* A long wait may have interrupts and the library's chores in it: this share, and this at once. */
#define SLACK_SHARE 4
#define MOST_SLACK_NS NS_PER_MS
/* How often a stack is taken, at most. */
#define SAMPLE_NS NS_PER_MS

/* Those that have been profiled. */
extern uint32_t gaps_thread_count;

/* A call that took @duration, and was in vain, ends @now. */
void gaps_begin(struct waiter *waiter, uint64_t duration, uint64_t now);

/*
 * Adds the gap before this call to the unsure time, or else ends the wait. Returns whether it was
 * long, and waiting all the same.
 */
bool gaps_cross(struct waiter *waiter, uint64_t now);

/* The thread was free to sleep until @until. Returns for how long it did, and takes that gap as
 * judged. */
uint64_t gaps_cross_sleep(struct waiter *waiter, uint64_t until, uint64_t now);

/* Forgets the unsure time. */
void gaps_end_wait(struct waiter *waiter);

#endif
