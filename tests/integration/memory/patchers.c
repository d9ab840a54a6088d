#include "patchers.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

#include "fixture/fixture.h"

/* From ucm/api/ucm.h, which spares the tests UCX's headers. */
#define UCM_EVENT_VM_UNMAPPED (1 << 17)

static void *watched;
static size_t watched_size;
static volatile int noticed;
static uint64_t cache[512], cache_before;

static size_t offset_of(const char *name)
{
	const char *text = getenv(name);

	if (!text)
		die("%s is not set", name);
	return strtoul(text, NULL, 16);
}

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

/* Between two looks, only its count of notifications changes. */
static uint64_t sum_of_cache(void)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < ARRAY_LENGTH(cache); i++)
		sum += cache[i];
	return sum;
}

/*
 * Only providers for hardware open a registration cache, which starts the monitor. This does as
 * they do, given where libfabric has ofi_mr_cache_init and default_monitor.
 */
void patchers_start_memhooks(void)
{
	const struct fixture_options options = fixture_options_from_arguments();
	void *monitors[16] = { 0 };
	Dl_info library;

	fi_freeinfo(fixture_find(&options));
	dladdr((void *)fi_version, &library);
	char *base = library.dli_fbase;

	monitors[FI_HMEM_SYSTEM] = *(void **)(base + offset_of("default_monitor"));
	CHECK(((int (*)(void *, void **, void *))(base + offset_of("ofi_mr_cache_init")))(
		NULL, monitors, cache));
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
	cache_before = sum_of_cache();
}

int patchers_noticed(void)
{
	return noticed + (int)(sum_of_cache() - cache_before);
}
