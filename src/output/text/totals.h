/* The calls of one op on one channel, over the whole job. */
#ifndef LFI_OUTPUT_TEXT_TOTALS_H
#define LFI_OUTPUT_TEXT_TOTALS_H

#include "output/text/page.h"
#include "results/layout.h"

struct op_total {
	const struct process_op *op; /* of any process: for its name and channel */
	struct outcomes outcomes;
	uint64_t sizes[SIZE_BUCKETS];
	/* The ok calls of one process, counting those that made none. */
	uint64_t fewest;
	uint64_t most;
	const struct process *busiest;
	size_t caller_count;
	bool is_folded; /* it is mentioned after the table, and has no histogram */
};

struct op_totals {
	struct op_total *items; /* in the order of compare_ops() */
	size_t count;
};

/* The caller frees totals.items. */
struct op_totals total_ops(struct page *page);

bool op_moves_data(const struct process_op *op);
/* The size of a receive is only that of its buffer, which says nothing of the traffic. */
bool op_is_receive(const struct process_op *op);

void print_sizes(struct page *page, const struct op_totals *totals);

#endif
