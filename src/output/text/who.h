/* Names processes for people. */
#ifndef LFI_OUTPUT_TEXT_WHO_H
#define LFI_OUTPUT_TEXT_WHO_H

#include "base/text.h"
#include "output/text/units.h"
#include "results/reader/job.h"

/* "rank 3", or "pid 41" without a rank. */
struct label process_label(const struct process *process);
/* Adds "ranks 0..3, 7, pid 41" for some processes in the job's order, cut short if long. */
void text_add_processes(struct text *text, const struct process *const *processes, size_t count);
/* Adds the rank, else the address, else the fi_addr_t, else @nobody. */
void text_add_remote(struct text *text, const struct remote *remote, const char *nobody);

#endif
