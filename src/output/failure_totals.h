/* The errors of a finished job, with like ones of different processes together, for any format. */
#ifndef LFI_OUTPUT_FAILURE_TOTALS_H
#define LFI_OUTPUT_FAILURE_TOTALS_H

#include "base/text.h"
#include "results/reader/job.h"

struct error_total {
	const struct process_error *earliest;
	const struct process *earliest_in;
	uint64_t count;
	const struct process **processes; /* in the job's order */
	size_t process_count;
};

struct error_totals {
	/* Real failures, then injected ones, then ordinary answers; each of these earliest first.
	 */
	struct error_total *items;
	size_t count;
	const struct process **processes; /* those of all items */
};

/* False if memory ran out, which leaves @totals empty. */
bool total_errors(const struct job *job, struct error_totals *totals);
void error_totals_free(struct error_totals *totals);

/* Adds "fi_trecv failed with FI_ETRUNC in rank 1: tag 0x77, ...". */
void text_add_failure(struct text *text, const struct error_total *total);

#endif
