#include "cli/reach.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/asan.h"
#include "cli/executable.h"
#include "cli/message.h"
#include "cli/preload.h"

#define HOOK "lfi"
/* Open MPI passes on no FI_ variable, so this asks `lfi run --open-mpi-rank` for the hook. */
#define HOOK_CARRIER "OMPI_HOOK_OF_LFI"

void reach_warn(const char *command)
{
	struct executable executable;

	executable_inspect(&executable, command);
	if (executable.obstacle)
		tell("warning: %s is %s, so lfi cannot reach it; it runs untouched",
		     executable.path, executable.obstacle);
}

static bool lists(const char *variable, char separator, const char *item)
{
	for (const char *rest = getenv(variable); rest && *rest;) {
		const char *end = strchrnul(rest, separator);

		if ((size_t)(end - rest) == strlen(item) && strncmp(rest, item, strlen(item)) == 0)
			return true;
		rest = *end ? end + 1 : end;
	}
	return false;
}

static bool set_joined(const char *variable, const char *first, char separator, const char *second)
{
	char *value;
	bool is_set;

	if (asprintf(&value, "%s%c%s", first, separator, second) < 0)
		return false;
	is_set = setenv(variable, value, 1) == 0;
	free(value);
	return is_set;
}

static bool append(const char *variable, char separator, const char *item)
{
	const char *present = getenv(variable);

	if (!present || !*present)
		return setenv(variable, item, 1) == 0;
	return lists(variable, separator, item) || set_joined(variable, present, separator, item);
}

/* The library tells ASan the same, but a program's own default options would take its place. */
static bool let_asan_start(void)
{
	const char *present = getenv("ASAN_OPTIONS");

	if (!present || !*present)
		return setenv("ASAN_OPTIONS", ASAN_ANY_ORDER, 1) == 0;
	return lists("ASAN_OPTIONS", ':', ASAN_ANY_ORDER) ||
	       set_joined("ASAN_OPTIONS", ASAN_ANY_ORDER, ':', present);
}

/*
 * An item of FI_PROVIDER_PATH that starts with a plus is one library. If there are only such items,
 * libfabric still searches its default folder.
 */
static bool names_a_folder(const char *search)
{
	for (search += *search == '@'; *search; search += strspn(search, ":")) {
		if (!strchr("+:", *search))
			return true;
		search += strcspn(search, ":");
	}
	return false;
}

/* libfabric finds a preloaded hook, unless FI_PROVIDER_PATH has replaced its usual search. */
static bool show_hook_to_libfabric(void)
{
	const char *search = getenv("FI_PROVIDER_PATH");
	char item[1 + PATH_MAX] = "+", *library = item + 1;
	bool has_folder;

	if (!preload_find("libfabric/liblfi-fi.so", library))
		return false;
	if (!search || !*search)
		return preload_make_listable(library) && append("LD_PRELOAD", ':', library);
	/* libfabric 1.17 knows only folders, and Intel's build passes over all but the first. */
	has_folder = names_a_folder(search);
	if (!append("FI_PROVIDER_PATH", ':', item))
		return false;
	*strrchr(library, '/') = '\0';
	return !has_folder || append("FI_PROVIDER_PATH", ':', library);
}

bool reach_arrange(const char *command)
{
	struct executable executable;

	executable_inspect(&executable, command);
	if (!let_asan_start())
		return false;
	if (!executable.holds_libfabric && !lists("FI_HOOK", ';', HOOK) && !getenv(HOOK_CARRIER))
		return true;
	/* Last, so that lfi sees the fabric that the program gets. */
	return append("FI_HOOK", ';', HOOK) && setenv(HOOK_CARRIER, "1", 1) == 0 &&
	       show_hook_to_libfabric();
}
