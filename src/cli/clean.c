/* lfi clean */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/runs.h"
#include "results/file.h"
#include "results/folder.h"
#include "results/reader/read.h"
#include "runtime/proc.h"

struct cleaning {
	char default_folder[PATH_MAX]; /* empty if there is none */
	size_t removed;
	size_t in_use;
	bool failed;
};

static void fail(struct cleaning *cleaning, const char *path)
{
	tell("cannot clean %s: %s", path, strerror(errno));
	cleaning->failed = true;
}

static bool has_ended(const struct process *process)
{
	return process->state == PROCESS_EXITED ||
	       (process->state == PROCESS_DIED && !process->elsewhere);
}

static bool remove_file(struct cleaning *cleaning, int folder, const char *path, const char *name)
{
	if (unlinkat(folder, name, 0) && errno != ENOENT) {
		tell("cannot remove %s/%s: %s", path, name, strerror(errno));
		cleaning->failed = true;
		return false;
	}
	cleaning->removed++;
	return true;
}

/* A temporary file has no lock in its first moment, and its pid may be of another namespace. */
static void clean_temporary(struct cleaning *cleaning, int folder, const char *path,
			    const char *name)
{
	const pid_t maker = file_temporary_pid(name);
	struct proc_stat process;
	struct stat file;
	const char *cause;
	FILE *stream = maker ? open_regular(folder, name, false, &file, &cause) : NULL;

	if (!stream)
		return;
	if ((proc_read_stat(maker, &process) && !process.is_zombie) ||
	    (flock(fileno(stream), LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK))
		cleaning->in_use++;
	else
		remove_file(cleaning, folder, path, name);
	fclose(stream);
}

/* Returns whether the file is gone. An unreadable file may not be lfi's, so it is kept. */
static bool clean_file(struct cleaning *cleaning, int folder, const char *path, const char *name)
{
	struct job job = { 0 };
	const char *cause = job_read_file(&job, folder, name, false);
	bool removed = false;

	if (cause)
		tell("kept %s/%s: %s", path, name, cause);
	else if (has_ended(&job.processes[0]))
		removed = remove_file(cleaning, folder, path, name);
	else
		cleaning->in_use++;
	job_free(&job);
	return removed;
}

static bool is_run_folder(const struct cleaning *cleaning, const char *path)
{
	static const char prefix[] = "/" RUN_FOLDER_PREFIX;
	const size_t length = strlen(cleaning->default_folder);

	return length && strncmp(path, cleaning->default_folder, length) == 0 &&
	       strncmp(path + length, prefix, sizeof(prefix) - 1) == 0 &&
	       !strchr(path + length + 1, '/');
}

static DIR *open_folder(const char *path)
{
	const int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);

	if (!folder && fd >= 0)
		close(fd);
	return folder;
}

static void clean_folder(struct cleaning *cleaning, DIR *folder, const char *path)
{
	bool emptied = true;

	for (const char *name = next_result_name(folder); name; name = next_result_name(folder))
		if (!clean_file(cleaning, dirfd(folder), path, name))
			emptied = false;
	if (errno)
		fail(cleaning, path);
	rewinddir(folder);
	for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
		clean_temporary(cleaning, dirfd(folder), path, entry->d_name);
	if (emptied && *cleaning->default_folder)
		forget_latest_run(path);
	/* This fails, as it should, if the folder holds anything else. */
	if (is_run_folder(cleaning, path))
		rmdir(path);
}

static void clean_run_folders(struct cleaning *cleaning, DIR *parent)
{
	rewinddir(parent);
	for (const struct dirent *entry = readdir(parent); entry; entry = readdir(parent)) {
		char path[PATH_MAX + NAME_MAX + 1];
		DIR *folder;

		snprintf(path, sizeof(path), "%s/%s", cleaning->default_folder, entry->d_name);
		if (!is_run_folder(cleaning, path))
			continue;
		folder = open_folder(path);
		if (folder) {
			clean_folder(cleaning, folder, path);
			closedir(folder);
		} else if (errno != ENOTDIR && errno != ELOOP && errno != ENOENT) {
			fail(cleaning, path);
		}
	}
}

static int clean(const char *given)
{
	struct cleaning cleaning = { 0 };
	char path[PATH_MAX];
	DIR *folder;

	if (folder_default(path, sizeof(path)) || !realpath(path, cleaning.default_folder))
		cleaning.default_folder[0] = '\0';
	folder = realpath(given, path) ? open_folder(path) : NULL;
	if (!folder) {
		fail(&cleaning, given);
		return EXIT_FAILURE;
	}
	clean_folder(&cleaning, folder, path);
	if (strcmp(path, cleaning.default_folder) == 0)
		clean_run_folders(&cleaning, folder);
	closedir(folder);

	printf("removed %zu result file%s", cleaning.removed, cleaning.removed == 1 ? "" : "s");
	if (cleaning.in_use)
		printf("; kept %zu whose process may be running", cleaning.in_use);
	putchar('\n');
	return cleaning.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int clean_main(int argc, char **argv)
{
	static const struct option none[] = { { 0 } };
	const int letter = getopt_long(argc, argv, ":", none, NULL);
	char folder[PATH_MAX];

	if (letter != -1)
		return option_error(&clean_command, letter, argv);
	if (argc - optind > 1)
		return usage_error(&clean_command, "clean takes one folder");
	if (optind < argc)
		return clean(argv[optind]);
	return choose_folder(folder) ? clean(folder) : EXIT_FAILURE;
}

const struct command clean_command = {
	.name = "clean",
	.synopsis = "[DIR]",
	.summary = "remove the result files of ended processes",
	.help = "Removes the result files of processes that have ended, and nothing else. Another\n"
		"host's file goes only if its process exited. Without DIR, it cleans the latest\n"
		"`lfi run`, else the default folder. Cleaning the default folder also cleans the\n"
		"folders of the runs in it.\n",
	.run = clean_main,
};
