/* Walks the header and chunks of one result file. */
#ifndef LFI_RESULTS_READER_PARSE_H
#define LFI_RESULTS_READER_PARSE_H

#include <stdio.h>

#include "results/reader/job.h"

/*
 * Appends the process to @job, as exited or died, unless it is of another run than the job's.
 * Returns NULL, or why the file is of no use.
 */
const char *parse_results(struct job *job, FILE *stream);

#endif
