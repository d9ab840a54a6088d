/* Finds the processes that were sent far more messages than they took. */
#ifndef LFI_RESULTS_READER_BACKLOG_H
#define LFI_RESULTS_READER_BACKLOG_H

#include "results/reader/job.h"

/* For job_finish(), once the peers are joined. */
void job_sum_messages_sent(struct job *job);

/* Whether it left far more than those in flight, of the messages whose receives were all tracked.
 */
bool process_has_backlog(const struct process *process, uint64_t *sent, uint64_t *taken);

#endif
