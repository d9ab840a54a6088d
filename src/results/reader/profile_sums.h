/* Turns the threads and stacks of each process into its waiting time, sites and timeline. */
#ifndef LFI_RESULTS_READER_PROFILE_SUMS_H
#define LFI_RESULTS_READER_PROFILE_SUMS_H

#include "results/reader/job.h"

/* For job_finish(), once the peers are joined. */
void job_sum_profiles(struct job *job);

#endif
