#include "loader/got/scope.h"

#include <dlfcn.h>
#include <pthread.h>
#include <time.h>

#include "base/macros.h"
#include "runtime/fork.h"

#define FORK_WAIT_SECONDS 1

/*
 * The lock of dl_iterate_phdr() is the one that excludes other threads: a second one would
 * deadlock with programs that call dlsym() under it. But the child of a fork inherits it locked,
 * so fork() has to wait at this gate.
 */
static pthread_rwlock_t fork_gate = PTHREAD_RWLOCK_INITIALIZER;

static void close_gate(void)
{
	pthread_rwlock_wrlock(&fork_gate);
}

static void open_gate(void)
{
	pthread_rwlock_unlock(&fork_gate);
}

static void renew_gate(void)
{
	pthread_rwlock_init(&fork_gate, NULL);
}

/* Not for ever: another fork handler may be waiting for a lock that our caller holds. */
static bool pass_gate(void)
{
	static struct fork_handler handler = { .before = close_gate,
					       .in_parent = open_gate,
					       .in_child = renew_gate };
	struct timespec deadline;

	fork_watch(&handler);
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += FORK_WAIT_SECONDS;
	return !pthread_rwlock_timedrdlock(&fork_gate, &deadline);
}

struct holder {
	void (*work)(uint64_t loads, void *data);
	void *data;
};

static int work_once(struct dl_phdr_info *info, size_t size, void *data)
{
	const struct holder *holder = data;

	(void)size;
	holder->work(info->dlpi_adds, holder->data);
	return 1;
}

void scope_hold(void (*work)(uint64_t loads, void *data), void *data)
{
	const bool passed = pass_gate();

	dl_iterate_phdr(work_once, &(struct holder){ work, data });
	if (passed)
		open_gate();
}

struct visitor {
	bool (*visit)(const struct image *image, void *data);
	void *data;
};

static int visit_one(struct dl_phdr_info *info, size_t size, void *data)
{
	const struct visitor *visitor = data;
	struct image image;

	(void)size;
	return image_read(&image, info) && visitor->visit(&image, visitor->data);
}

bool scope_each(bool (*visit)(const struct image *image, void *data), void *data)
{
	return dl_iterate_phdr(visit_one, &(struct visitor){ visit, data });
}

/* RTLD_DEFAULT would add lfi's own scope, and keep what it finds from ever being unloaded. */
void *scope_find_global(const char *name)
{
	static void *program;
	void *found;

	if (!ACQUIRE(&program))
		RELEASE(&program, dlopen(NULL, RTLD_LAZY));
	found = dlsym(ACQUIRE(&program), name);
	dlerror();
	return found;
}

/* Unlike dlopen(), this runs no pending constructor. */
void scope_pin_global(const char *name)
{
	(void)dlsym(RTLD_DEFAULT, name);
	dlerror();
}
