/* Adds result files to a job. They are untrusted, and may be being written. */
#ifndef LFI_RESULTS_READER_READ_H
#define LFI_RESULTS_READER_READ_H

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>

#include "results/reader/job.h"

/* These two return NULL, or why the file is of no use. Memory never holds a running process. */
const char *job_read_memory(struct job *job, const void *bytes, size_t length);
const char *job_read_file(struct job *job, int folder, const char *name, bool follow_link);

/* Reads a file, or the result files of a folder. What is of no use goes to job->skipped. */
void job_read_path(struct job *job, const char *path);

/* Opens a file for reading only if it is a regular one. Else NULL, and @cause says why. */
FILE *open_regular(int folder, const char *name, bool follow_link, struct stat *file,
		   const char **cause);

/* The next entry that is named like a result file. At the end NULL, and errno is 0 or an error. */
const char *next_result_name(DIR *folder);

#endif
