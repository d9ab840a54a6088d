#include "results/reader/read.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "results/layout.h"
#include "results/reader/parse.h"
#include "results/reader/state.h"

const char *job_read_memory(struct job *job, const void *bytes, size_t length)
{
	FILE *stream = fmemopen((void *)bytes, length, "r");
	const char *cause;

	if (!stream)
		return strerror(errno);
	cause = parse_results(job, stream);
	fclose(stream);
	return cause;
}

/* Looks before it opens, as opening a device has effects, and again after, in case of a swap. */
FILE *open_regular(int folder, const char *name, bool follow_link, struct stat *file,
		   const char **cause)
{
	FILE *stream;
	int fd;

	*cause = "it is not a regular file";
	if (fstatat(folder, name, file, follow_link ? 0 : AT_SYMLINK_NOFOLLOW) == 0 &&
	    !S_ISREG(file->st_mode))
		return NULL;
	fd = openat(folder, name,
		    O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | (follow_link ? 0 : O_NOFOLLOW));
	if (fd < 0) {
		*cause = strerror(errno);
		return NULL;
	}
	if (fstat(fd, file) || !S_ISREG(file->st_mode)) {
		close(fd);
		return NULL;
	}
	stream = fdopen(fd, "r");
	if (!stream) {
		*cause = strerror(errno);
		close(fd);
	}
	return stream;
}

const char *job_read_file(struct job *job, int folder, const char *name, bool follow_link)
{
	const size_t index = job->process_count;
	struct stat file;
	const char *cause;
	FILE *stream = open_regular(folder, name, follow_link, &file, &cause);

	if (!stream)
		return cause;
	cause = parse_results(job, stream);
	if (job->process_count > index) {
		job->processes[index].device = file.st_dev;
		job->processes[index].inode = file.st_ino;
		job->processes[index].is_own_file =
			file.st_uid == geteuid() && !(file.st_mode & (S_IWGRP | S_IWOTH));
		process_find_state(job, &job->processes[index], fileno(stream));
	}
	fclose(stream);
	return cause;
}

const char *next_result_name(DIR *folder)
{
	for (;;) {
		const struct dirent *entry;
		const char *suffix;

		errno = 0;
		entry = readdir(folder);
		if (!entry)
			return NULL;
		suffix = strrchr(entry->d_name, '.');
		if (suffix && strcmp(suffix, RESULT_SUFFIX) == 0)
			return entry->d_name;
	}
}

static const char *read_folder(struct job *job, DIR *folder, const char *path)
{
	for (const char *name = next_result_name(folder); name; name = next_result_name(folder)) {
		const char *cause = job_read_file(job, dirfd(folder), name, true);
		char file[PATH_MAX + NAME_MAX + 1];

		if (cause) {
			snprintf(file, sizeof(file), "%s/%s", path, name);
			job_skip(job, file, cause);
		}
	}
	return errno ? strerror(errno) : NULL;
}

void job_read_path(struct job *job, const char *path)
{
	DIR *folder = opendir(path);
	const char *cause;

	if (folder) {
		cause = read_folder(job, folder, path);
		closedir(folder);
	} else if (errno == ENOTDIR) {
		cause = job_read_file(job, AT_FDCWD, path, true);
	} else {
		cause = strerror(errno);
	}
	if (cause)
		job_skip(job, path, cause);
}
