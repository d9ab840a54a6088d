#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

#define HANG_SECONDS 10

struct background {
	void (*work)(const char *path);
	const char *path;
	bool stop;
};

static void *repeat(void *data)
{
	struct background *background = data;

	while (!__atomic_load_n(&background->stop, __ATOMIC_RELAXED))
		background->work(background->path);
	return NULL;
}

static void run_beside(void (*round)(const char *path), struct background background)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, repeat, &background))
		die("no thread");
	for (int i = 0; i < STRESS_ROUNDS; i++)
		round(background.path);
	__atomic_store_n(&background.stop, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
}

static void load_call_unload(const char *path)
{
	void *library = load(path, RTLD_LAZY);
	void *(*leaf)(void) = (void *(*)(void))dlsym(library, "leaf");

	leaf();
	dlclose(library);
}

static void attach_and_detach(const char *path)
{
	step_attach(path);
	step_detach(path);
}

static void use_attached_and_detached(const char *path)
{
	step_attach(path);
	step_use(path);
	step_detach(path);
	step_use(path);
}

static void in_child(void (*work)(const char *value), const char *value)
{
	const pid_t child = fork();
	int status;

	if (!child) {
		work(value);
		_exit(0);
	}
	if (child < 0 || waitpid(child, &status, 0) != child || status)
		die("a child failed");
}

static void attach_and_load(const char *path)
{
	step_attach(path);
	load_call_unload(path);
}

static void attach_in_child(const char *path)
{
	in_child(attach_and_load, path);
}

void step_race(const char *path)
{
	run_beside(use_attached_and_detached, (struct background){ load_call_unload, path, false });
}

void step_fork(const char *path)
{
	run_beside(attach_in_child, (struct background){ attach_and_detach, path, false });
}

static int stay(struct dl_phdr_info *info, size_t size, void *barrier)
{
	(void)info;
	(void)size;
	pthread_barrier_wait(barrier);
	pthread_barrier_wait(barrier);
	return 1;
}

static void *walk(void *barrier)
{
	dl_iterate_phdr(stay, barrier);
	return NULL;
}

static void look_up(const char *name)
{
	alarm(HANG_SECONDS);
	if (!dlsym(RTLD_DEFAULT, name))
		die("no %s", name);
	alarm(0);
}

static void look_up_in_child(const char *name)
{
	in_child(look_up, name);
}

static void beside_walk(void (*work)(const char *name), const char *name)
{
	pthread_barrier_t barrier;
	pthread_t thread;

	if (pthread_barrier_init(&barrier, NULL, 2) ||
	    pthread_create(&thread, NULL, walk, &barrier))
		die("no thread");
	pthread_barrier_wait(&barrier);
	work(name);
	pthread_barrier_wait(&barrier);
	pthread_join(thread, NULL);
}

void step_look_up(const char *name)
{
	beside_walk(look_up, name);
}

void step_look_up_in_child(const char *name)
{
	beside_walk(look_up_in_child, name);
}
