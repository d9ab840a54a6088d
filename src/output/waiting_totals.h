/* The waiting of a finished job, over its processes, for any format. */
#ifndef LFI_OUTPUT_WAITING_TOTALS_H
#define LFI_OUTPUT_WAITING_TOTALS_H

#include "results/reader/job.h"

struct site_total {
	struct process_site sum;
	/* The share of one process's time, counting those that never waited there. */
	double least;
	double most;
	size_t process_count;
};

struct waiting_totals {
	const struct process **processes; /* those under `profile`, from the least share on */
	size_t process_count;
	size_t straggler_count; /* they are the first */
	uint64_t wall_ns;
	uint64_t waiting_ns;
	struct site_total *sites; /* by compare_site_weights() */
	size_t site_count;
};

/* False if memory ran out, which leaves @totals incomplete. */
bool total_waiting(const struct job *job, struct waiting_totals *totals);
void waiting_totals_free(struct waiting_totals *totals);

static inline double share_of(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

static inline double waiting_share(const struct process *process)
{
	return share_of(process->profile.waiting_ns, process->profile.wall_ns);
}

#endif
