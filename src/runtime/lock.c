#include "runtime/lock.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "base/macros.h"
#include "runtime/fork.h"

#define PATIENCE_S 1

static struct {
	pthread_mutex_t mutex;
	int cancel_state;
} locks[LOCK_COUNT] = { { PTHREAD_MUTEX_INITIALIZER, 0 },
			{ PTHREAD_MUTEX_INITIALIZER, 0 },
			{ PTHREAD_MUTEX_INITIALIZER, 0 } };

/* Above 0 for all the time that the mutex is held, so a signal handler never waits for its thread.
 */
static THREAD_LOCAL volatile uint16_t depths[LOCK_COUNT];
static THREAD_LOCAL sigset_t usual_signals;

/* A fault cannot wait: blocking its signal would end the process. */
void signals_block(sigset_t *usual)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS };
	sigset_t blocked;

	sigfillset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_BLOCK, &blocked, usual);
}

static void restore_signals(void)
{
	pthread_sigmask(SIG_SETMASK, &usual_signals, NULL);
}

/* Files are opened under a lock, and a thread cancelled there would keep it for ever. */
enum lock lock_take(enum lock lock)
{
	if (lock == LOCK_RESULTS && !depths[lock])
		signals_block(&usual_signals);
	if (!depths[lock]++) {
		pthread_mutex_lock(&locks[lock].mutex);
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &locks[lock].cancel_state);
	}
	return lock;
}

void lock_drop(const enum lock *lock)
{
	if (depths[*lock] == 1) {
		pthread_setcancelstate(locks[*lock].cancel_state, NULL);
		pthread_mutex_unlock(&locks[*lock].mutex);
	}
	if (!--depths[*lock] && *lock == LOCK_RESULTS)
		restore_signals();
}

bool lock_results_is_stuck(void)
{
	struct timespec deadline;
	bool is_stuck;

	if (depths[LOCK_RESULTS])
		return true;
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += PATIENCE_S;
	signals_block(&usual_signals);
	is_stuck = pthread_mutex_timedlock(&locks[LOCK_RESULTS].mutex, &deadline);
	if (!is_stuck)
		pthread_mutex_unlock(&locks[LOCK_RESULTS].mutex);
	restore_signals();
	return is_stuck;
}

bool lock_is_mine(enum lock lock)
{
	return depths[lock];
}

bool lock_is_held(void)
{
	return depths[LOCK_OBJECTS] || depths[LOCK_RESULTS];
}

static void before_fork(void)
{
	lock_take(LOCK_LINK);
	lock_take(LOCK_OBJECTS);
}

static void after_fork(void)
{
	lock_drop(&(enum lock){ LOCK_OBJECTS });
	lock_drop(&(enum lock){ LOCK_LINK });
}

static void leave_parent(void)
{
	if (!depths[LOCK_RESULTS])
		pthread_mutex_init(&locks[LOCK_RESULTS].mutex, NULL);
	after_fork();
}

bool locks_watch_forks(void)
{
	static struct fork_handler handler = { .before = before_fork,
					       .in_parent = after_fork,
					       .in_child = leave_parent };

	return fork_watch(&handler);
}
