/*
 * Takes steps= in order, and prints one JSON line for each that has a result.
 *
 *   open        opens another fabric, with two endpoints
 *   send        sends once on each fabric; the Nth uses tag N
 *   scribble    the same, but changes the buffer before the send completes
 *   threads     two threads call fi_tsend at once; for a hook that does not call next
 *   dlopen, dlclose    of library=
 *   register, attach, detach    calls probe_register(), lfi_attach() or lfi_detach()
 *   nothing     registers NULL
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fixture/calls.h"

#define FABRIC_LIMIT 4

static struct fixture fixtures[FABRIC_LIMIT];
static size_t fixture_count;
static void *library = RTLD_DEFAULT;

static ssize_t post(struct fixture *fixture, const char *name, size_t from)
{
	struct peer *local = &fixture->peers[from];
	const struct request request = { local, &fixture->peers[1 - from], 64,
					 (uint64_t)(fixture - fixtures) + 1, local };

	return RETRY(fixture, call_named(name)->post(&request));
}

static void send_on_each(bool scribbles)
{
	for (size_t i = 0; i < fixture_count; i++) {
		struct fixture *fixture = &fixtures[i];
		const uint64_t done = fixture->peers[0].completions;

		CHECK(post(fixture, "fi_trecv", 1));
		CHECK(post(fixture, "fi_tsend", 0));
		if (scribbles)
			fixture->peers[0].buffer[0] ^= 1;
		for (size_t peer = 0; peer < PEER_COUNT; peer++)
			fixture_wait(fixture, &fixture->peers[peer], done + 1);
	}
}

static void *send_from_thread(void *unused)
{
	post(fixtures, "fi_tsend", 0);
	printf("%d\n", gettid());
	return unused;
}

static void send_from_two_threads(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, send_from_thread, NULL))
		die("no thread");
	send_from_thread(NULL);
	pthread_join(thread, NULL);
}

static void *find(const char *name)
{
	void *function = dlsym(library, name);

	if (!function)
		die("%s", dlerror());
	return function;
}

static void call(const char *name)
{
	printf("%d\n", ((int (*)(void))find(name))());
}

static void load(const char *path)
{
	library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (!library)
		die("%s", dlerror());
}

static void take(const char *step, const struct fixture_options *options, const char *path)
{
	if (!strcmp(step, "open") && fixture_count < FABRIC_LIMIT)
		fixture_open(&fixtures[fixture_count++], options);
	else if (!strcmp(step, "send") || !strcmp(step, "scribble"))
		send_on_each(!strcmp(step, "scribble"));
	else if (!strcmp(step, "threads"))
		send_from_two_threads();
	else if (!strcmp(step, "dlopen"))
		load(path);
	else if (!strcmp(step, "dlclose") && library)
		CHECK(dlclose(library));
	else if (!strcmp(step, "register"))
		call("probe_register");
	else if (!strcmp(step, "attach"))
		call("lfi_attach");
	else if (!strcmp(step, "detach"))
		call("lfi_detach");
	else if (!strcmp(step, "nothing"))
		printf("%d\n",
		       ((int (*)(const void *, size_t))find("lfi_register_sized"))(NULL, 8));
	else
		die("cannot take the step '%s'", step);
}

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	const struct list steps = argument_list("steps", "open,send");
	const char *path = argument("library", "");
	arguments_done();

	for (size_t i = 0; i < steps.count; i++)
		take(steps.items[i], &options, path);
	while (fixture_count)
		fixture_close(&fixtures[--fixture_count]);
	return 0;
}
