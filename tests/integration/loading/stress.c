#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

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

static void attach_in_child(const char *path)
{
	const pid_t child = fork();
	int status;

	if (!child) {
		step_attach(path);
		load_call_unload(path);
		_exit(0);
	}
	if (child < 0 || waitpid(child, &status, 0) != child || status)
		die("a child failed");
}

void step_race(const char *path)
{
	run_beside(use_attached_and_detached, (struct background){ load_call_unload, path, false });
}

void step_fork(const char *path)
{
	run_beside(attach_in_child, (struct background){ attach_and_detach, path, false });
}
