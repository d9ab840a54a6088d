/* Reads the findings, and merges those of a process. */
#ifndef LFI_RESULTS_READER_FINDINGS_H
#define LFI_RESULTS_READER_FINDINGS_H

#include "results/reader/view.h"

add_chunk_fn add_finding;

/* Call it before job_sum_profiles(), which drops the stacks that did not wait. */
void job_sum_findings(struct job *job);
/* By check and site. */
int compare_findings(const struct process_finding *a, const struct process_finding *b);

#endif
