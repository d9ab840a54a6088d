/* The files that `lfi log` has open. */
#ifndef LFI_CLI_LOG_FILES_H
#define LFI_CLI_LOG_FILES_H

#include "results/reader/recording.h"

enum log_file_state {
	LOG_FILE_NEW, /* not readable so far: its process may be making it */
	LOG_FILE_OPEN,
	LOG_FILE_PASSED, /* skipped, or a second name of an open file */
};

struct log_file {
	char *path;
	enum log_file_state state;
	unsigned int tries;
	struct recording recording;
	bool was_followed;
	uint64_t told_overwritten;
	bool told_failure;
};

/* Start from a zeroed one, with the paths set. */
struct log_files {
	const char *const *paths; /* files and folders */
	size_t path_count;
	unsigned int retries; /* scans that a file gets to become readable */

	struct log_file **items;
	size_t count;
	void *path_tree;
	void *inode_tree;
	bool incomplete; /* something was skipped, and named on stderr */
};

/* Opens the files that have appeared since the last scan. */
void log_files_scan(struct log_files *files);
void log_files_free(struct log_files *files);

#endif
