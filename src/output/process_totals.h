/* What each process of a finished job did in all, and which ones differ from the rest. */
#ifndef LFI_OUTPUT_PROCESS_TOTALS_H
#define LFI_OUTPUT_PROCESS_TOTALS_H

#include "results/reader/job.h"

enum measure {
	MEASURE_OK,
	MEASURE_BYTES,
	MEASURE_AGAIN,
	MEASURE_ERRORS,
	MEASURE_INJECTED,
	MEASURE_COUNT
};

struct process_total {
	const struct process *process;
	uint64_t measures[MEASURE_COUNT];
	bool stands_out; /* set by mark_outliers() */
};

struct process_totals {
	struct process_total *items; /* in the job's order; for heap_free() */
	size_t count;
	uint64_t medians[MEASURE_COUNT]; /* set by mark_outliers() */
};

/* Both return false if memory ran out. */
bool total_processes(const struct job *job, struct process_totals *totals);
/* Marks the first few in each state, and the extremes that are far from the median. */
bool mark_outliers(struct process_totals *totals);

#endif
