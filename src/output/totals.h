/* The calls and latencies of a finished job, summed over its processes, for any format. */
#ifndef LFI_OUTPUT_TOTALS_H
#define LFI_OUTPUT_TOTALS_H

#include "results/reader/job.h"

/* The calls of one op on one channel. */
struct op_total {
	const struct process_op *op; /* of any process: for its name and channel */
	struct outcomes outcomes;
	uint64_t sizes[SIZE_BUCKETS];
	/* The ok calls of one process, counting those that made none. */
	uint64_t fewest;
	uint64_t most;
	const struct process *busiest;
	size_t caller_count;
	bool is_folded; /* see fold_setup_ops() */
};

struct op_totals {
	struct op_total *items; /* in the order of compare_ops(); for heap_free() */
	size_t count;
};

/* False if memory ran out, which leaves @totals incomplete. */
bool total_ops(const struct job *job, struct op_totals *totals);
/* Marks the ops that only set up and had no fault, unless the job called nothing else. */
void fold_setup_ops(struct op_totals *totals);
/* The folded calls of @op, over all channels. */
struct outcomes total_folded(const struct op_totals *totals, enum op op);

struct latency_totals {
	struct process_latency *items; /* one for each channel and op, in that order */
	size_t count;
};

/* False if memory ran out, which leaves @totals incomplete. */
bool total_latencies(const struct job *job, struct latency_totals *totals);
void latency_totals_free(struct latency_totals *totals);

bool op_moves_data(const struct process_op *op);
/* The size of a receive is only that of its buffer, which says nothing of the traffic. */
bool op_is_receive(const struct process_op *op);

#endif
