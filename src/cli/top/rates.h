/* What each process did between two looks at a job. */
#ifndef LFI_CLI_TOP_RATES_H
#define LFI_CLI_TOP_RATES_H

#include "results/reader/job.h"

/* Start from a zeroed one. */
struct samples {
	struct job now;
	struct job before;
	uint64_t taken_ns;    /* monotonic clock */
	uint64_t interval_ns; /* 0 until there are two */
};

/* One op of one process, over all its channels. */
struct op_rate {
	const struct process *process;
	const struct process_op *op;
	struct outcomes total;
	struct outcomes per_second;
};

struct op_rates {
	struct op_rate *items; /* to free(); in the order of the processes */
	size_t count;
};

void samples_take(struct samples *samples, const char *path);
void samples_free(struct samples *samples);
/* False if memory ran out. */
bool samples_rates(const struct samples *samples, struct op_rates *rates);

#endif
