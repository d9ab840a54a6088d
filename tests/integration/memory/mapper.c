/*
 * Takes the steps= that are named, in order; see the table at the end. library= is the one that
 * `late` loads, and lfi= the one that `attach` does.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "calls.h"
#include "fixture/fixture.h"
#include "patchers.h"

#define THREADS 8
#define ROUNDS 500
/* Nothing else unmaps this much, so a rule can pick these calls by their size. */
#define MARKED_SIZE ((size_t)77 * 65536)

static const char *library, *lfi;

static void *find(const char *path, const char *name)
{
	void *handle = dlopen(path, RTLD_LAZY), *symbol = handle ? dlsym(handle, name) : NULL;

	if (!symbol)
		die("%s", dlerror());
	return symbol;
}

static void call_late(void)
{
	((void (*)(void))find(library, "make_calls"))();
}

static void load(void)
{
	find(library, "raw_map");
}

static void attach(void)
{
	CHECK(((int (*)(void))find(lfi, "lfi_attach"))());
}

static void detach(void)
{
	CHECK(((int (*)(void))find(lfi, "lfi_detach"))());
}

/* In a position-independent program, a function's address is what its slot holds. */
static void print_slot(void)
{
	Dl_info info = { .dli_fname = "" };

	dladdr((void *)munmap, &info);
	printf("{\"slot\": \"%s\"}\n", basename(info.dli_fname));
}

static void unmap(void)
{
	char *area = raw_map(NULL, MARKED_SIZE);

	patchers_watch(area, MARKED_SIZE);
	CHECK(munmap(area, MARKED_SIZE));
	printf("{\"noticed\": %d}\n", patchers_noticed());
}

static void *churn(void *unused)
{
	for (int i = 0; i < ROUNDS; i++)
		CHECK(munmap(mmap(NULL, 100, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 100));
	return unused;
}

/* Blocks so large that an allocator maps them, and gives them back. */
static void *allocate(void *unused)
{
	void *volatile blocks[16];

	for (size_t i = 0; i < ARRAY_LENGTH(blocks); i++)
		blocks[i] = malloc((i + 1) << 20);
	for (size_t i = 0; i < ARRAY_LENGTH(blocks); i++)
		free(blocks[i]);
	return unused;
}

static void in_threads(void *(*work)(void *), void (*meanwhile)(void))
{
	pthread_t threads[THREADS];

	for (size_t i = 0; i < THREADS; i++)
		CHECK(-pthread_create(&threads[i], NULL, work, NULL));
	if (meanwhile)
		meanwhile();
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void churn_in_threads(void)
{
	in_threads(churn, NULL);
}

static void churn_in_child(void)
{
	int status;

	fflush(stdout);
	if (!fork()) {
		churn(NULL);
		_exit(0);
	}
	if (wait(&status) < 0 || status)
		die("the child failed");
}

static void open_fabric(void)
{
	static struct fixture fixture;
	const struct fixture_options options = fixture_options_from_arguments();

	fixture_open(&fixture, &options);
	fixture_close(&fixture);
}

static void allocate_beside_fabric(void)
{
	in_threads(allocate, open_fabric);
}

static void allocate_beside_fork(void)
{
	for (int i = 0; i < 5; i++)
		in_threads(allocate, churn_in_child);
}

static const struct {
	const char *name;
	void (*take)(void);
} steps[] = {
	{ "calls", make_calls },
	{ "late", call_late },
	{ "load", load },
	{ "attach", attach },
	{ "detach", detach },
	{ "slot", print_slot },
	{ "unmap", unmap },
	{ "threads", churn_in_threads },
	{ "fork", churn_in_child },
	{ "fabric", open_fabric },
	{ "allocate", allocate_beside_fabric },
	{ "allocate_and_fork", allocate_beside_fork },
	{ "memhooks", patchers_start_memhooks },
	{ "open_mpi", patchers_start_open_mpi },
	{ "ucx", patchers_start_ucx },
};

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	const struct list wanted = argument_list("steps", "calls");

	library = argument("library", "");
	lfi = argument("lfi", "liblfi.so");
	arguments_done();
	for (size_t i = 0; i < wanted.count; i++) {
		size_t step = 0;

		while (strcmp(steps[step].name, wanted.items[i]) != 0) {
			if (++step == ARRAY_LENGTH(steps))
				die("no step %s", wanted.items[i]);
		}
		steps[step].take();
	}
	return 0;
}
