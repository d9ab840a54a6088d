/*
 * The library's one lock, for whatever is rare: opening objects, new threads, growing the result
 * file. It is recursive. It is never held across a call to a provider, a hook or the loader.
 */
#ifndef LFI_RESULTS_LOCK_H
#define LFI_RESULTS_LOCK_H

void lock_take(void);
void lock_drop(void);

static inline void lock_drop_on_exit(const int *unused)
{
	(void)unused;
	lock_drop();
}

/* Holds the lock until the block is left. */
#define LOCKED() \
	const int held_lock __attribute__((cleanup(lock_drop_on_exit), unused)) = (lock_take(), 0)

#endif
