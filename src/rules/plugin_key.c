#include "rules/plugin_key.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The config's owner chooses the plugin anyway. */
static bool is_trusted(const struct load *load, uid_t owner)
{
	struct stat config;

	return owner == 0 || owner == geteuid() ||
	       (load->file_is_path && !stat(load->file, &config) && config.st_uid == owner);
}

static const char *check_file(const struct load *load, const char *path)
{
	struct stat file;

	if (stat(path, &file) || access(path, R_OK))
		return strerror(errno);
	if (!S_ISREG(file.st_mode))
		return "it is not a regular file";
	if (file.st_mode & (S_IWGRP | S_IWOTH))
		return "others may write to it";
	return is_trusted(load, file.st_uid) ? NULL
					     : "it belongs to another user, who may write to it";
}

/* Under a umask of 002, a user's folders are writable by a group of that user's own. */
static bool is_open_to_others(const struct stat *folder)
{
	if (folder->st_mode & S_ISVTX)
		return false;
	return (folder->st_mode & S_IWOTH) ||
	       ((folder->st_mode & S_IWGRP) && folder->st_gid != folder->st_uid);
}

/* Cuts @path down as it goes. */
static const char *check_folders(const struct load *load, char *path)
{
	for (char *slash = strrchr(path, '/'); slash; slash = strrchr(path, '/')) {
		struct stat folder;

		*slash = '\0';
		if (stat(*path ? path : "/", &folder))
			return strerror(errno);
		if (is_open_to_others(&folder) || !is_trusted(load, folder.st_uid))
			return "others may write to a folder that it lies in";
	}
	return NULL;
}

const char *parse_plugin_key(struct load *load, struct rule *rule, struct span value)
{
	const char *slash = load->file_is_path ? strrchr(load->file, '/') : NULL;
	const int folder_length =
		slash && value.start[0] != '/' ? (int)(slash + 1 - load->file) : 0;
	const char *problem = check_path(value);
	char path[PATH_MAX];

	if (problem)
		return problem;
	if ((size_t)snprintf(path, sizeof(path), "%.*s%.*s", folder_length, load->file,
			     (int)value.length, value.start) >= sizeof(path))
		return strerror(ENAMETOOLONG);
	rule->plugin = realpath(path, NULL);
	if (!rule->plugin)
		return strerror(errno);
	problem = check_file(load, rule->plugin);
	snprintf(path, sizeof(path), "%s", rule->plugin);
	return problem ? problem : check_folders(load, path);
}
