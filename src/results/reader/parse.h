/* Walks the header and chunks of one result file. */
#ifndef LFI_RESULTS_READER_PARSE_H
#define LFI_RESULTS_READER_PARSE_H

#include <stdio.h>

#include "results/reader/job.h"
#include "results/source.h"

/*
 * Appends the process to @job, as exited or died, unless it is of another run than the job's.
 * Returns NULL, or why the file is of no use.
 */
const char *parse_results(struct job *job, FILE *stream);

/* The same, without a FILE. */
const char *parse_source(struct job *job, read_fn *read, void *from);

#endif
