/* What each rank of a finished job sent to each rank, in bins of neighbours, for any format. */
#ifndef LFI_OUTPUT_TRAFFIC_TOTALS_H
#define LFI_OUTPUT_TRAFFIC_TOTALS_H

#include "results/reader/job.h"

struct traffic_cell {
	uint64_t calls;
	uint64_t bytes;
};

struct traffic_totals {
	uint32_t first_rank;
	uint32_t last_rank;
	uint32_t ranks_per_bin;
	uint32_t bins; /* 0 if no rank called another */
	/* From `count by=peer`. Without it, the calls are the messages that `track` saw. */
	bool has_bytes;
	uint64_t most_bytes;
	struct traffic_cell *cells; /* a row for each bin of senders; for heap_free() */
};

/* False if memory ran out, which leaves @totals empty. */
bool total_traffic(const struct job *job, uint32_t most_bins, struct traffic_totals *totals);

#endif
