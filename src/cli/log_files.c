#include "cli/log_files.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "cli/message.h"
#include "results/reader/array.h"
#include "results/reader/read.h"

static int compare_paths(const void *left, const void *right)
{
	const struct log_file *a = left, *b = right;

	return strcmp(a->path, b->path);
}

static int compare_inodes(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return a->device != b->device ? COMPARE(a->device, b->device) : COMPARE(a->inode, b->inode);
}

static void skip(struct log_files *files, const char *path, const char *cause)
{
	tell("skipped %s: %s", path, cause);
	files->incomplete = true;
}

static void note_path(struct log_files *files, const char *path)
{
	struct log_file *file;

	if (tfind(&(struct log_file){ .path = (char *)path }, &files->path_tree, compare_paths))
		return;
	file = calloc(1, sizeof(*file));
	if (file)
		file->path = strdup(path);
	if (file && file->path && ARRAY_APPEND(files->items, files->count)) {
		files->items[files->count - 1] = file;
		if (tsearch(file, &files->path_tree, compare_paths))
			return;
		files->count--;
	}
	skip(files, path, strerror(ENOMEM));
	if (file)
		free(file->path);
	free(file);
}

/* What cannot be listed is taken for a file, and opening that says what is wrong. */
static void note_folder(struct log_files *files, const char *path)
{
	DIR *folder = opendir(path);

	if (!folder) {
		note_path(files, path);
		return;
	}
	for (const char *name = next_result_name(folder); name; name = next_result_name(folder)) {
		char file[PATH_MAX + NAME_MAX + 1];

		snprintf(file, sizeof(file), "%s/%s", path, name);
		note_path(files, file);
	}
	if (errno)
		skip(files, path, strerror(errno));
	closedir(folder);
}

static void try_to_open(struct log_files *files, struct log_file *file)
{
	const char *cause = recording_open_file(&file->recording, file->path);
	struct process **known;

	if (cause) {
		if (file->tries++ < files->retries)
			return;
		skip(files, file->path, cause);
		file->state = LOG_FILE_PASSED;
		return;
	}
	known = tsearch(file->recording.process, &files->inode_tree, compare_inodes);
	if (!known)
		skip(files, file->path, strerror(ENOMEM));
	file->state = known && *known == file->recording.process ? LOG_FILE_OPEN : LOG_FILE_PASSED;
	if (file->state == LOG_FILE_PASSED)
		recording_close(&file->recording);
}

/* Every file stays open, and a job may have more ranks than the usual soft limit. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < limit.rlim_max) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/* By rank, with none last. */
static int compare_files(const void *left, const void *right)
{
	const struct log_file *a = *(struct log_file *const *)left;
	const struct log_file *b = *(struct log_file *const *)right;
	const uint32_t a_rank =
		a->state == LOG_FILE_OPEN ? (uint32_t)a->recording.process->rank : 0;
	const uint32_t b_rank =
		b->state == LOG_FILE_OPEN ? (uint32_t)b->recording.process->rank : 0;

	return a_rank != b_rank ? COMPARE(a_rank, b_rank) : compare_paths(a, b);
}

void log_files_scan(struct log_files *files)
{
	allow_many_files();
	for (size_t i = 0; i < files->path_count; i++)
		note_folder(files, files->paths[i]);
	for (size_t i = 0; i < files->count; i++)
		if (files->items[i]->state == LOG_FILE_NEW)
			try_to_open(files, files->items[i]);
	array_sort(files->items, files->count, sizeof(files->items[0]), compare_files);
}

static void keep(void *item)
{
	(void)item;
}

void log_files_free(struct log_files *files)
{
	tdestroy(files->path_tree, keep);
	tdestroy(files->inode_tree, keep);
	for (size_t i = 0; i < files->count; i++) {
		if (files->items[i]->state == LOG_FILE_OPEN)
			recording_close(&files->items[i]->recording);
		free(files->items[i]->path);
		free(files->items[i]);
	}
	free(files->items);
}
