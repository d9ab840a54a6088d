#include "cli/preload.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "build_config.h"
#include "cli/message.h"
#include "cli/runs.h"
#include "results/folder.h"

#define LIBRARY "liblfi.so"
#define SEPARATORS " :"
/* The loader also expands $LIB and its kin, and has no way to quote any of these. */
#define UNQUOTABLE SEPARATORS "$"

/* The way from bindir to libdir, which still holds after the install has been moved. */
static void add_way_to_libdir(struct text *path)
{
	const char *from = LFI_BINDIR "/", *to = LFI_LIBDIR "/";
	size_t shared = 0;

	for (size_t i = 0; from[i] && from[i] == to[i]; i++)
		if (from[i] == '/')
			shared = i + 1;
	for (size_t i = shared; from[i]; i++)
		if (from[i] == '/')
			text_add(path, "../");
	text_add(path, to + shared);
}

bool preload_find(const char *name, char library[PATH_MAX])
{
	char self[PATH_MAX], built[2 * PATH_MAX], installed[2 * PATH_MAX];
	struct text path = TEXT_IN(installed);

	if (!realpath("/proc/self/exe", self)) {
		tell("cannot find its own executable: /proc/self/exe: %s", strerror(errno));
		return false;
	}
	self[strlen(self) - strlen(basename(self))] = '\0';
	snprintf(built, sizeof(built), "%s../loader/%s", self, name);
	text_add(&path, self);
	add_way_to_libdir(&path);
	text_add(&path, name);
	if (realpath(text_string(&path), library) || realpath(built, library))
		return true;
	tell("cannot find the library: there is neither %s nor %s", installed, built);
	return false;
}

/* The link stays, as processes that outlive the command still start others. */
static bool replace_by_link(char library[PATH_MAX])
{
	char wanted[PATH_MAX], folder[PATH_MAX], link[PATH_MAX + 64];
	struct stat file;
	int error;

	if (folder_default(wanted, sizeof(wanted)) || strpbrk(wanted, UNQUOTABLE))
		snprintf(wanted, sizeof(wanted), "/tmp/lfi-%u", geteuid());
	if (stat(library, &file) || !prepare_folder(wanted, folder) || strpbrk(folder, UNQUOTABLE))
		return false;
	snprintf(link, sizeof(link), "%s/%jx-%jx-%s", folder, (uintmax_t)file.st_dev,
		 (uintmax_t)file.st_ino, basename(library));
	error = replace_link(link, library);
	if (error) {
		tell("cannot make the link %s: %s", link, strerror(error));
		return false;
	}
	memcpy(library, link, strlen(link) + 1);
	return true;
}

bool preload_make_listable(char library[PATH_MAX])
{
	if (!strpbrk(library, UNQUOTABLE) || replace_by_link(library))
		return true;
	tell("cannot preload %s: its path holds a space, colon or dollar sign", library);
	return false;
}

static bool names_lfi(const char *entry, size_t length)
{
	const size_t name = strlen(LIBRARY);
	const char *end = entry + length;

	return length >= name && memcmp(end - name, LIBRARY, name) == 0 &&
	       (length == name || strchr("/-", *(end - name - 1)));
}

char *preload_value(void)
{
	const char *variable = getenv("LD_PRELOAD");
	const char *rest = variable ? variable : "";
	struct text value = { .capacity = strlen(rest) + 1 + PATH_MAX };
	char library[PATH_MAX];

	if (!preload_find(LIBRARY, library) || !preload_make_listable(library))
		return NULL;
	value.start = malloc(value.capacity + 1);
	if (!value.start) {
		tell("out of memory");
		return NULL;
	}
	/*
	 * lfi goes last, since a sanitizer's runtime must be first. A second copy of lfi would
	 * count every call twice.
	 */
	while (*rest) {
		const size_t length = strcspn(rest, SEPARATORS);

		if (length && !names_lfi(rest, length)) {
			text_add_bytes(&value, rest, length);
			text_add(&value, ":");
		}
		rest += length + strspn(rest + length, SEPARATORS);
	}
	text_add(&value, library);
	text_string(&value);
	return value.start;
}
