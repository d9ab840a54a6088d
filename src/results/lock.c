#include "results/lock.h"

#include <pthread.h>

#include "base/macros.h"

static struct {
	pthread_mutex_t mutex;
	int cancel_state;
} locks[LOCK_COUNT] = { { PTHREAD_MUTEX_INITIALIZER, 0 }, { PTHREAD_MUTEX_INITIALIZER, 0 } };

static THREAD_LOCAL uint16_t depths[LOCK_COUNT];

/* Files are opened under a lock, and a thread cancelled there would keep it for ever. */
enum lock lock_take(enum lock lock)
{
	if (!depths[lock]++) {
		pthread_mutex_lock(&locks[lock].mutex);
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &locks[lock].cancel_state);
	}
	return lock;
}

void lock_drop(const enum lock *lock)
{
	if (--depths[*lock])
		return;
	pthread_setcancelstate(locks[*lock].cancel_state, NULL);
	pthread_mutex_unlock(&locks[*lock].mutex);
}

bool lock_is_held(void)
{
	return depths[LOCK_OBJECTS] || depths[LOCK_RESULTS];
}

void locks_before_fork(void)
{
	lock_take(LOCK_OBJECTS);
}

void locks_after_fork(void)
{
	lock_drop(&(enum lock){ LOCK_OBJECTS });
}

void locks_leave_parent(void)
{
	if (!depths[LOCK_RESULTS])
		pthread_mutex_init(&locks[LOCK_RESULTS].mutex, NULL);
	locks_after_fork();
}
