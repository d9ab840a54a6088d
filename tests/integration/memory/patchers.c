#include "patchers.h"

#include <dlfcn.h>
#include <stdbool.h>

#include "fixture/fixture.h"

/* From ucm/api/ucm.h, which spares the tests UCX's headers. */
#define UCM_EVENT_VM_UNMAPPED (1 << 17)

static void *watched;
static size_t watched_size;
static volatile int noticed;

static void *find(const char *path, const char *name)
{
	void *handle = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
	void *symbol = handle ? dlsym(handle, name) : NULL;

	if (!symbol)
		die("%s", dlerror());
	return symbol;
}

static void notice(const void *address, size_t size)
{
	noticed += address == watched && size == watched_size;
}

void patchers_start_memhooks(void)
{
	static struct fixture fixture;
	const struct fixture_options options = fixture_options_from_arguments();

	fixture_open(&fixture, &options);
}

static void from_open_mpi(void *address, size_t size, void *data, bool from_allocator)
{
	(void)data;
	(void)from_allocator;
	notice(address, size);
}

void patchers_start_open_mpi(void)
{
	const char *opal = "libopen-pal.so.40";

	CHECK(((int (*)(int *, char ***))find(opal, "opal_init"))(NULL, NULL));
	CHECK(((int (*)(void *, int))find(opal, "mca_base_framework_open"))(
		find(opal, "opal_memory_base_framework"), 0));
	CHECK(((int (*)(void *, void *))find(opal, "opal_mem_hooks_register_release"))(
		(void *)from_open_mpi, NULL));
}

static void from_ucx(int type, const struct iovec *range, void *data)
{
	(void)type;
	(void)data;
	notice(range->iov_base, range->iov_len);
}

void patchers_start_ucx(void)
{
	CHECK(((int8_t(*)(int, int, void *, void *))find("libucs.so.0", "ucm_set_event_handler"))(
		UCM_EVENT_VM_UNMAPPED, 0, (void *)from_ucx, NULL));
}

void patchers_watch(void *address, size_t size)
{
	watched = address;
	watched_size = size;
	noticed = 0;
}

int patchers_noticed(void)
{
	return noticed;
}
