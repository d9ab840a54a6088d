/* Tells a process's failures from the answers that healthy jobs get. */
#ifndef LFI_RESULTS_READER_FAILURES_H
#define LFI_RESULTS_READER_FAILURES_H

#include "results/reader/job.h"

/* Once the process has its ops. False if memory ran out. */
bool process_judge_errors(struct process *process);

#endif
