/* The findings of a finished job, with those of one check and site together. */
#ifndef LFI_OUTPUT_FINDING_TOTALS_H
#define LFI_OUTPUT_FINDING_TOTALS_H

#include "results/reader/job.h"

struct finding_total {
	const struct process_finding *earliest;
	const struct process *earliest_in;
	uint64_t count;
	const struct process **processes; /* in the job's order */
	size_t process_count;
};

struct finding_totals {
	struct finding_total *items; /* earliest first */
	size_t count;
	const struct process **processes; /* those of all items */
};

/* Those of different processes count apart. */
size_t count_findings(const struct job *job);

/* False if memory ran out, which leaves @totals empty. */
bool total_findings(const struct job *job, struct finding_totals *totals);
void finding_totals_free(struct finding_totals *totals);

#endif
