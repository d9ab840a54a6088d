#include "results/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int folder_default(char *path, size_t size)
{
	const char *temporary = secure_getenv("TMPDIR");
	const int length = snprintf(path, size, "%s/lfi-%u",
				    temporary && *temporary ? temporary : "/tmp", geteuid());

	return length < 0 || (size_t)length >= size ? ENAMETOOLONG : 0;
}

static int refuse(const char **why, const char *cause)
{
	*why = cause;
	return -1;
}

/* Sites link /scratch and the like, so the links of root and of the user are followed. */
static int enter(int parent, const char *name, const char **why)
{
	struct stat entry;
	int flags = O_PATH | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW;
	int fd;

	if (fstatat(parent, name, &entry, AT_SYMLINK_NOFOLLOW)) {
		if (errno != ENOENT || (mkdirat(parent, name, 0700) && errno != EEXIST))
			return refuse(why, strerror(errno));
	} else if (S_ISLNK(entry.st_mode)) {
		if (entry.st_uid != 0 && entry.st_uid != geteuid())
			return refuse(why, "its path holds a link that belongs to another user");
		flags &= ~O_NOFOLLOW;
	}
	fd = openat(parent, name, flags);
	return fd < 0 ? refuse(why, strerror(errno)) : fd;
}

static int reopen_if_ours(int place, const char **why)
{
	struct stat folder;
	int fd;

	if (fstat(place, &folder))
		return refuse(why, strerror(errno));
	if (folder.st_uid != geteuid())
		return refuse(why, "it belongs to another user");
	fd = openat(place, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 ? refuse(why, strerror(errno)) : fd;
}

int folder_open(const char *path, const char **why)
{
	char copy[PATH_MAX];
	char *rest = NULL;
	int place, fd;

	if ((size_t)snprintf(copy, sizeof(copy), "%s", path) >= sizeof(copy))
		return refuse(why, strerror(ENAMETOOLONG));
	place = open(path[0] == '/' ? "/" : ".", O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (place < 0)
		return refuse(why, strerror(errno));
	for (const char *name = strtok_r(copy, "/", &rest); name;
	     name = strtok_r(NULL, "/", &rest)) {
		fd = enter(place, name, why);
		close(place);
		if (fd < 0)
			return -1;
		place = fd;
	}
	fd = reopen_if_ours(place, why);
	close(place);
	return fd;
}
