/*
 * The library's locks. They are recursive. All but the first are for whatever is rare, and are
 * never held across a call to a provider, a hook or the loader.
 */
#ifndef LFI_RUNTIME_LOCK_H
#define LFI_RUNTIME_LOCK_H

#include <signal.h>
#include <stdbool.h>

/* In the order in which they may be taken. A pending table's own lock comes before the last. */
enum lock {
	LOCK_LINK,    /* the transmits that links keep, and the providers meanwhile */
	LOCK_OBJECTS, /* libfabric's objects, and what is compiled for them */
	/*
	 * The result file and the threads' states. An allocator that maps memory may need it while
	 * it holds locks of its own, so nothing is allocated under it. So may a signal handler, so
	 * its holder has signals blocked.
	 */
	LOCK_RESULTS,
	LOCK_COUNT
};

enum lock lock_take(enum lock lock);
void lock_drop(const enum lock *lock);

/* Whether another thread keeps it for a second, or this one has faulted under it. */
bool lock_results_is_stuck(void);

/* All but those of faults. */
void signals_block(sigset_t *usual);

bool lock_is_mine(enum lock lock);

/* By this thread: then what an allocator maps is for lfi, and not for the program. */
bool lock_is_held(void);

/*
 * fork() holds the others, but not LOCK_RESULTS: it goes on to take the allocator's locks, whose
 * holder may be waiting for that one. The child gets a new lock, and discards what the old one
 * guarded.
 */
bool locks_watch_forks(void);

/* Holds a lock until the block is left. */
#define HOLD(which) \
	const enum lock held_lock __attribute__((cleanup(lock_drop), unused)) = lock_take(which)
#define LOCKED() HOLD(LOCK_OBJECTS)
#define RESULTS_LOCKED() HOLD(LOCK_RESULTS)

#endif
