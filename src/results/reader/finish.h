/* The last step of reading a job, after which it can be reported. */
#ifndef LFI_RESULTS_READER_FINISH_H
#define LFI_RESULTS_READER_FINISH_H

#include "results/reader/job.h"

/*
 * Sorts the processes by rank, host and pid, drops those read twice, sums the rules, and works out
 * ages and peers.
 */
void job_finish(struct job *job);

#endif
