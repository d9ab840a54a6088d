/*
 * Threads call fi_cntr_set() with the values 1, 2, 3, ..., each on a counter of its own.
 *
 *   threads=, count=   how many threads, and calls by each
 *   progress=FILE      always holds, for each thread, the 64-bit number of calls that have returned
 *   stop_every=        SIGSTOP before the first call and after every so many, with one thread
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fixture/fixture.h"

#define THREAD_LIMIT 64

struct worker {
	pthread_t thread;
	struct fid_cntr *counter;
	volatile uint64_t *progress;
};

static uint64_t count, stop_every;

static void *work(void *argument)
{
	const struct worker *worker = argument;

	for (uint64_t done = 0; done < count; *worker->progress = ++done) {
		if (stop_every && done % stop_every == 0)
			raise(SIGSTOP);
		CHECK(fi_cntr_set(worker->counter, done + 1));
	}
	return NULL;
}

static uint64_t *map_progress(const char *path, size_t size)
{
	const int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
	void *memory;

	if (fd < 0 || ftruncate(fd, (off_t)size))
		die("cannot make %s", path);
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		die("cannot map %s", path);
	close(fd);
	return memory;
}

int main(int argc, char **argv)
{
	static struct worker workers[THREAD_LIMIT];
	static struct fixture fixture;
	struct fi_cntr_attr attr = { .events = FI_CNTR_EVENTS_COMP };

	arguments_init(argc, argv);
	struct fixture_options options = fixture_options_from_arguments();
	const uint64_t threads = argument_number("threads", 1);
	const char *path = argument("progress", "progress");
	count = argument_number("count", 10);
	stop_every = argument_number("stop_every", 0);
	arguments_done();
	if (threads > THREAD_LIMIT)
		die("too many threads");

	uint64_t *progress = map_progress(path, threads * sizeof(*progress));
	options.threading = FI_THREAD_SAFE;
	fixture_open(&fixture, &options);
	for (uint64_t i = 0; i < threads; i++) {
		workers[i].progress = &progress[i];
		CHECK(fi_cntr_open(fixture.domain, &attr, &workers[i].counter, NULL));
		if (pthread_create(&workers[i].thread, NULL, work, &workers[i]))
			die("cannot start a thread");
	}
	for (uint64_t i = 0; i < threads; i++) {
		pthread_join(workers[i].thread, NULL);
		CHECK(fi_close(&workers[i].counter->fid));
	}
	fixture_close(&fixture);
	return 0;
}
