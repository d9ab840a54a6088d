/* Finds the process that owns an address, among the names of the job's endpoints. */
#ifndef LFI_RESULTS_READER_JOIN_H
#define LFI_RESULTS_READER_JOIN_H

#include "results/reader/job.h"

/* For job_finish(). */
void job_join_peers(struct job *job);

#endif
