/*
 * Makes one send. It then takes the steps of failed= if that failed, and in any case those of
 * then=. Most steps are mistakes. The tests build it, some with a sanitizer.
 */
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fixture/fixture.h"

#define GIVING_UP 3

static struct fixture fixture;
static volatile int shared = INT_MAX, lowest = INT_MIN;
static char *volatile block;

static void *write_shared(void *unused)
{
	shared = 0;
	return unused;
}

static void race(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, write_shared, NULL);
	usleep(20000);
	write_shared(NULL);
	pthread_join(thread, NULL);
}

static void abort_at_signal(int number)
{
	(void)number;
	abort();
}

static inline __attribute__((always_inline)) ssize_t post(void)
{
	const struct peer *from = &fixture.peers[0], *to = &fixture.peers[1];

	return RETRY(&fixture, fi_inject(from->ep, from->buffer, 8, to->address));
}

static __attribute__((noinline)) bool greet(void)
{
	return post() == 0;
}

static void take_step(const char *step)
{
	if (!strcmp(step, "exit"))
		exit(GIVING_UP);
	else if (!strcmp(step, "_exit"))
		_exit(0);
	else if (!strcmp(step, "segv"))
		raise(SIGSEGV);
	else if (!strcmp(step, "abort"))
		abort();
	else if (!strcmp(step, "abort_at_term"))
		signal(SIGTERM, abort_at_signal);
	else if (!strcmp(step, "ready"))
		close(creat("ready", 0600));
	else if (!strcmp(step, "send"))
		greet();
	else if (!strcmp(step, "nap"))
		usleep(100000);
	else if (!strcmp(step, "serve"))
		sleep(60);
	else if (!strcmp(step, "overrun"))
		(block = malloc(1))[1] = 0;
	else if (!strcmp(step, "leak"))
		for (int i = 0; i < 100; i++)
			block = malloc(100);
	else if (!strcmp(step, "overflow"))
		shared = shared + 1;
	else if (!strcmp(step, "underflow"))
		lowest = lowest - 1;
	else if (!strcmp(step, "race"))
		race();
	else if (strcmp(step, "none"))
		die("there is no step '%s'", step);
}

static void take_steps(const struct list *steps)
{
	for (size_t i = 0; i < steps->count; i++)
		take_step(steps->items[i]);
}

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	const struct list failed = argument_list("failed", "none");
	const struct list then = argument_list("then", "none");

	arguments_done();
	fixture_open(&fixture, &options);
	if (!greet())
		take_steps(&failed);
	take_steps(&then);
	fixture_close(&fixture);
	return 0;
}
