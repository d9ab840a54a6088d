#include "intercept/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "objects/module.h"
#include "results/hints.h"
#include "results/stamp.h"
#include "results/store.h"
#include "results/writer.h"
#include "runtime/facts.h"
#include "runtime/lock.h"

#define MAX_VARIABLE_BYTES 4096

static struct library_chunk *noted;
static uint32_t noted_generation;

/* Looks in the object that holds @function, and in what that depends on. */
static void *symbol_beside(const void *function, const char *name, const char *version)
{
	const char *path = module_at(function).path;
	void *handle = dlopen(*path ? path : NULL, RTLD_LAZY | RTLD_NOLOAD);
	void *found = NULL;

	if (handle) {
		found = version ? dlvsym(handle, name, version) : dlsym(handle, name);
		dlclose(handle);
	}
	dlerror(); /* a miss is not the program's */
	return found;
}

/* From the oldest on, since too short a struct is the safe mistake. */
uint32_t library_abi_of(const void *getinfo)
{
	KEEP_ERRNO();

	for (uint32_t abi = 0; abi <= NEWEST_ABI; abi++) {
		char version[24];

		snprintf(version, sizeof(version), "FABRIC_1.%u", abi);
		if (symbol_beside(getinfo, "fi_getinfo", version) == getinfo)
			return abi;
	}
	return 0;
}

/* Reports get passed around, and cxi takes a bearer token in a variable. */
static bool is_secret(const char *variable)
{
	const size_t length = strcspn(variable, "=");

	return memmem(variable, length, "TOKEN", 5) || memmem(variable, length, "SECRET", 6) ||
	       memmem(variable, length, "PASSWORD", 8);
}

static struct library_chunk *append(struct library_chunk *chunk, const char *path)
{
	const char *strings[1 + MAX_VARIABLES] = { path };
	size_t count = 1;

	for (char **variable = environ; variable && *variable; variable++) {
		if (strncmp(*variable, "FI_", 3) != 0 || is_secret(*variable))
			continue;
		if (count == ARRAY_SIZE(strings) || strlen(*variable) > MAX_VARIABLE_BYTES)
			chunk->flags |= LIBRARY_CUT;
		else
			strings[count++] = *variable;
	}
	return writer_append_strings(CHUNK_LIBRARY, chunk, sizeof(*chunk), strings, count);
}

static bool has_file(void)
{
	RESULTS_LOCKED();

	return store_is_open();
}

/* False if the file has yet to get the chunk. */
static bool update(uint32_t flags)
{
	RESULTS_LOCKED();

	if (!noted || noted_generation != this_process.generation)
		return false;
	noted->flags |= flags;
	return true;
}

static void publish(struct library_chunk *chunk, const char *path)
{
	RESULTS_LOCKED();

	if (update(chunk->flags))
		return;
	noted = append(chunk, path);
	noted_generation = this_process.generation;
}

bool library_note(const void *function, uint32_t flags)
{
	KEEP_ERRNO();
	struct library_chunk chunk = { .flags = flags };
	uint32_t (*version)(void);
	char *path;

	if (!has_file())
		return false;
	if (update(flags))
		return true;
	version = (uint32_t(*)(void))symbol_beside(function, "fi_version", NULL);
	chunk.version = version ? version() : 0;
	path = version ? realpath(module_at((const void *)version).path, NULL) : NULL;
	publish(&chunk, path && stamp_take(path, &chunk.stamp) ? path : "");
	free(path);
	return true;
}
