#include "cli/runs.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/message.h"
#include "results/folder.h"
#include "results/reader/read.h"
#include "rules/config.h"

void new_run_id(char id[RUN_ID_SIZE])
{
	const time_t now = time(NULL);
	struct tm local = { 0 };
	uint32_t salt;
	size_t length;

	if (getrandom(&salt, sizeof(salt), GRND_NONBLOCK) != (ssize_t)sizeof(salt))
		salt = (uint32_t)clock_wall() ^ (uint32_t)getpid();
	localtime_r(&now, &local);
	length = strftime(id, RUN_ID_SIZE, "%Y%m%d-%H%M%S", &local);
	snprintf(id + length, RUN_ID_SIZE - length, "-%08" PRIx32, salt);
}

bool prepare_folder(const char *folder, char path[PATH_MAX])
{
	const char *why = NULL;
	const int fd = folder_open(folder, &why);

	if (fd >= 0) {
		close(fd);
		if (realpath(folder, path))
			return true;
		why = strerror(errno);
	}
	tell("cannot use the folder %s: %s", folder, why);
	return false;
}

bool prepare_default_folder(char path[PATH_MAX])
{
	char folder[PATH_MAX];

	if (folder_default(folder, sizeof(folder)) == 0)
		return prepare_folder(folder, path);
	tell("cannot use the default folder: TMPDIR is too long");
	return false;
}

int replace_link(const char *link, const char *target)
{
	char id[RUN_ID_SIZE], temporary[PATH_MAX];
	int error;

	new_run_id(id);
	if (snprintf(temporary, sizeof(temporary), "%s.%s", link, id) >= (int)sizeof(temporary))
		return ENAMETOOLONG;
	if (symlink(target, temporary))
		return errno;
	if (rename(temporary, link) == 0)
		return 0;
	error = errno;
	unlink(temporary);
	return error;
}

struct latest {
	char default_folder[PATH_MAX];
	char link[PATH_MAX + sizeof("/latest")];
};

static bool find_latest(struct latest *latest)
{
	if (!prepare_default_folder(latest->default_folder))
		return false;
	snprintf(latest->link, sizeof(latest->link), "%s/latest", latest->default_folder);
	return true;
}

void remember_latest_run(const char *folder)
{
	struct latest latest;
	int error;

	if (!find_latest(&latest)) {
		tell("`lfi report` will find this run only if given %s", folder);
		return;
	}
	error = replace_link(latest.link, folder);
	if (error)
		tell("cannot note the latest run in %s: %s", latest.link, strerror(error));
}

void forget_latest_run(const char *folder)
{
	struct latest latest;
	char target[PATH_MAX] = "";

	if (find_latest(&latest) && readlink(latest.link, target, sizeof(target) - 1) > 0 &&
	    strcmp(target, folder) == 0)
		unlink(latest.link);
}

static uint64_t modified_ns(const struct stat *file)
{
	return (uint64_t)file->st_mtim.tv_sec * NS_PER_S + (uint64_t)file->st_mtim.tv_nsec;
}

/* A plain preload writes to the default folder itself, and does not move the link. */
static bool has_newer_results(const char *path, const struct latest *latest)
{
	DIR *folder = opendir(path);
	struct stat link, file;
	bool found = false;

	if (!folder)
		return false;
	if (lstat(latest->link, &link) == 0)
		for (const char *name = next_result_name(folder); name && !found;
		     name = next_result_name(folder))
			found = fstatat(dirfd(folder), name, &file, 0) == 0 &&
				modified_ns(&file) > modified_ns(&link);
	closedir(folder);
	return found;
}

/* Where a plain preload writes: LFI_OUTPUT, the config's output, or else @fallback. */
static void find_preload_folder(char path[PATH_MAX], const char *fallback)
{
	const struct config_sources sources = config_sources_from_environment();
	struct config config;

	config_load(&config, &sources);
	if (!config.settings.output || !realpath(config.settings.output, path))
		snprintf(path, PATH_MAX, "%s",
			 config.settings.output ? config.settings.output : fallback);
	config_free(&config);
}

bool choose_folder(char path[PATH_MAX])
{
	char preload_folder[PATH_MAX];
	struct latest latest;

	if (!find_latest(&latest))
		return false;
	find_preload_folder(preload_folder, latest.default_folder);
	if (realpath(latest.link, path)) {
		tell("using the latest run, %s", path);
		if (strcmp(path, preload_folder) != 0 && has_newer_results(preload_folder, &latest))
			tell("the default folder has newer results; to see them: lfi report %s",
			     preload_folder);
	} else {
		snprintf(path, PATH_MAX, "%s", preload_folder);
		tell("using the default folder, %s", path);
	}
	return true;
}

/* Not realpath(): the name of a link, not of its target, says whether the file is YAML. */
bool make_absolute(const char *path, char absolute[PATH_MAX])
{
	char here[PATH_MAX] = "";

	if (path[0] != '/' && !getcwd(here, sizeof(here))) {
		tell("cannot tell where %s is: %s", path, strerror(errno));
		return false;
	}
	if (snprintf(absolute, PATH_MAX, "%s%s%s", here, *here ? "/" : "", path) < PATH_MAX)
		return true;
	tell("%s: %s", path, strerror(ENAMETOOLONG));
	return false;
}

bool prepare_temporary_folder(const char *purpose, char path[PATH_MAX])
{
	const char *temporary = getenv("TMPDIR");
	char pattern[PATH_MAX];

	snprintf(pattern, sizeof(pattern), "%s/lfi-%s-XXXXXX",
		 temporary && *temporary ? temporary : "/tmp", purpose);
	if (mkdtemp(pattern))
		return prepare_folder(pattern, path);
	tell("cannot make the folder %s: %s", pattern, strerror(errno));
	return false;
}

void remove_files_in(const char *path)
{
	DIR *folder = opendir(path);

	if (!folder)
		return;
	for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
		unlinkat(dirfd(folder), entry->d_name, 0);
	closedir(folder);
}
