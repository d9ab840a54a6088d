/* Creates the result file and maps more of it. */
#ifndef LFI_RESULTS_FILE_H
#define LFI_RESULTS_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/macros.h"
#include "results/layout.h"

struct writer_process {
	const char *folder; /* absolute */
	const char *program;
	const char *host;
	const char *cmdline;
	int32_t rank;
	uint32_t job_size;
	bool is_picked; /* see RESULT_PICKED */
};

struct result_file {
	char path[PATH_MAX];
	dev_t device;
	ino_t inode;
	size_t size; /* 0 until there is a file */
	int kept_fd; /* 0 for none. The program may have closed it, or put another file there. */
	bool is_temporary; /* it is new, and has a name that readers pass over */
};

/* Both map @size new bytes, or return NULL and the cause in @why, and leave nothing behind. */
void *file_create(struct result_file *file, const struct writer_process *process,
		  struct result_header header, size_t size, const char **why);
void *file_extend(struct result_file *file, size_t size, const char **why);

/* Gives a temporary file its final name. Returns NULL or why it failed. */
const char *file_rename_to_final(struct result_file *file);

/* Lets go of the file, but not of its mappings. */
void file_forget(struct result_file *file);

/* The pid in @name if that is a temporary name from this host, and else 0. */
pid_t file_temporary_pid(const char *name);

#endif
