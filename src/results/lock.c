#include "results/lock.h"

#include <pthread.h>

#include "base/macros.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL uint32_t depth;
static int cancel_state;

/* Files are opened under the lock, and a thread cancelled there would keep it for ever. */
void lock_take(void)
{
	if (depth++)
		return;
	pthread_mutex_lock(&mutex);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
}

void lock_drop(void)
{
	if (--depth)
		return;
	pthread_setcancelstate(cancel_state, NULL);
	pthread_mutex_unlock(&mutex);
}
