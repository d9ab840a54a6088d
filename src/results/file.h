/* Creates the result file and maps more of it. No descriptor stays open for a program to close. */
#ifndef LFI_RESULTS_FILE_H
#define LFI_RESULTS_FILE_H

#include <limits.h>
#include <sys/types.h>

#include "results/writer.h"

struct result_file {
	char path[PATH_MAX];
	dev_t device;
	ino_t inode;
	size_t size;
};

/* Both map @size new bytes, or return NULL and the cause in @why. */
struct result_header *file_create(struct result_file *file, const struct writer_process *process,
				  size_t size, const char **why);
void *file_extend(struct result_file *file, size_t size, const char **why);

/* A new file has a name that readers pass over, until this. Returns NULL or why it failed. */
const char *file_reveal(struct result_file *file);

/* Reads a small file into a NUL-terminated @buffer. Returns the length, 0 if it cannot. */
size_t file_read_small(const char *path, char *buffer, size_t size);

#endif
