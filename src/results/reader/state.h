/* Tells a running process from one that died. */
#ifndef LFI_RESULTS_READER_STATE_H
#define LFI_RESULTS_READER_STATE_H

#include "results/reader/job.h"

/* Sets the state and `elsewhere` of a process that was just parsed from @fd. */
void process_find_state(struct job *job, struct process *process, int fd);

#endif
