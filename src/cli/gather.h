/* Reads results for a command. */
#ifndef LFI_CLI_GATHER_H
#define LFI_CLI_GATHER_H

#include "results/reader/job.h"

/* Reads files and folders into @job, finishes it, and names on stderr what was skipped. */
void gather_results(struct job *job, const char *const *paths, size_t count);
void tell_skipped(const struct job *job);

#endif
