#include "runtime/fork.h"

#include <pthread.h>

#include "base/macros.h"

static struct fork_handler *handlers;
/* The list as it was before this thread's fork, since another thread may add to it meanwhile. */
static THREAD_LOCAL const struct fork_handler *begun;
static bool is_registered;

static void before(void)
{
	begun = ACQUIRE(&handlers);
	for (const struct fork_handler *handler = begun; handler; handler = handler->next) {
		if (handler->before)
			handler->before();
	}
}

static void in_parent(void)
{
	for (const struct fork_handler *handler = begun; handler; handler = handler->next) {
		if (handler->in_parent)
			handler->in_parent();
	}
}

static void in_child(void)
{
	for (const struct fork_handler *handler = begun; handler; handler = handler->next) {
		if (handler->in_child)
			handler->in_child();
	}
}

static void register_list(void)
{
	is_registered = !pthread_atfork(before, in_parent, in_child);
}

bool fork_watch(struct fork_handler *handler)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, register_list);
	if (RELAXED_LOAD(&handler->is_listed) ||
	    __atomic_test_and_set(&handler->is_listed, __ATOMIC_RELAXED))
		return is_registered;
	handler->next = RELAXED_LOAD(&handlers);
	while (!__atomic_compare_exchange_n(&handlers, &handler->next, handler, true,
					    __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		continue;
	return is_registered;
}
