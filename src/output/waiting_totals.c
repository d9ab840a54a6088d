#include "output/waiting_totals.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/heap.h"
#include "results/reader/array.h"
#include "results/reader/set.h"

/* The rest wait this many times as much as a straggler, and this much more of their time. */
#define STRAGGLER_RATIO 2
#define STRAGGLER_GAP 0.2
/* Ranks start at different times, so in a short job the first waits for the last. */
#define STRAGGLER_GAP_NS (NS_PER_S / 10)

static int by_share(const void *a, const void *b)
{
	return COMPARE(waiting_share(*(const struct process *const *)a),
		       waiting_share(*(const struct process *const *)b));
}

/* The processes are still in the job's order. */
static bool are_ranks_of_one_program(const struct waiting_totals *totals)
{
	for (size_t i = 1; i < totals->process_count; i++) {
		const struct process *a = totals->processes[i - 1], *b = totals->processes[i];

		if (a->rank < 0 || b->rank <= a->rank || a->program != b->program ||
		    a->run_id != b->run_id ||
		    a->setup.lineage.job_name != b->setup.lineage.job_name)
			return false;
	}
	return totals->process_count > 1;
}

/* At most a quarter of the ranks. A tenth of the rest may lie between them and the others. */
static size_t count_stragglers(const struct waiting_totals *totals)
{
	for (size_t count = MAX(totals->process_count / 4, 1); count; count--) {
		const struct process *last = totals->processes[count - 1];
		const struct process *other =
			totals->processes[count + (totals->process_count - count) / 10];

		if (waiting_share(other) >= STRAGGLER_RATIO * waiting_share(last) &&
		    waiting_share(other) >= STRAGGLER_GAP + waiting_share(last) &&
		    less_or_zero(other->profile.waiting_ns, last->profile.waiting_ns) >=
			    STRAGGLER_GAP_NS)
			return count;
	}
	return 0;
}

struct site_index {
	const struct call_site *site;
	size_t index;
};

static int compare_indexes(const void *a, const void *b)
{
	return COMPARE((uintptr_t)((const struct site_index *)a)->site,
		       (uintptr_t)((const struct site_index *)b)->site);
}

static bool add_site(struct waiting_totals *totals, struct set **indexes,
		     const struct process_site *site, uint64_t wall_ns)
{
	const struct site_index key = { site->site, totals->site_count };
	const struct site_index *found = set_find(*indexes, &key, compare_indexes);
	const double share = share_of(site->waiting_ns, wall_ns);
	struct site_total *total = found ? &totals->sites[found->index]
					 : ARRAY_APPEND(totals->sites, totals->site_count);

	if (!total)
		return false;
	total->sum.site = site->site;
	total->least = total->process_count++ ? MIN(total->least, share) : share;
	total->most = MAX(total->most, share);
	return site_add(&total->sum, site) &&
	       (found || set_add(indexes, &key, sizeof(key), compare_indexes));
}

static bool total_sites(const struct job *job, struct waiting_totals *totals)
{
	struct set *indexes = NULL;
	bool is_whole = true;

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process_profile *profile = &job->processes[i].profile;

		for (size_t j = 0; is_whole && j < profile->site_count; j++)
			is_whole = add_site(totals, &indexes, &profile->sites[j], profile->wall_ns);
	}
	set_free(indexes);
	for (size_t i = 0; i < totals->site_count; i++) {
		site_merge_awaited(&totals->sites[i].sum);
		if (totals->sites[i].process_count < totals->process_count)
			totals->sites[i].least = 0;
	}
	array_sort(totals->sites, totals->site_count, sizeof(*totals->sites), compare_site_weights);
	return is_whole;
}

bool total_waiting(const struct job *job, struct waiting_totals *totals)
{
	bool are_related;

	*totals = (struct waiting_totals){ 0 };
	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i], **added;

		if (!process->profile.thread_count)
			continue;
		added = ARRAY_APPEND(totals->processes, totals->process_count);
		if (!added)
			return false;
		*added = process;
		totals->wall_ns += process->profile.wall_ns;
		totals->waiting_ns += process->profile.waiting_ns;
	}
	are_related = are_ranks_of_one_program(totals);
	array_sort((void *)totals->processes, totals->process_count, sizeof(void *), by_share);
	if (are_related)
		totals->straggler_count = count_stragglers(totals);
	return total_sites(job, totals);
}

void waiting_totals_free(struct waiting_totals *totals)
{
	for (size_t i = 0; i < totals->site_count; i++)
		heap_free(totals->sites[i].sum.awaited);
	heap_free(totals->sites);
	heap_free((void *)totals->processes);
}
