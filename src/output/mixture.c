#include "output/mixture.h"

#include "base/heap.h"
#include "results/reader/array.h"

#define NEW_FOLDER_HINT \
	HINT_MARK "give each job a new folder, or empty this one with `lfi clean` before it starts"

static bool has_rank_of_the_job(const struct process *process)
{
	return process->rank >= 0 && !(process->setup.lineage.flags & LINEAGE_SPAWNED);
}

static int compare_by_run(const void *left, const void *right)
{
	const struct process *a = *(const void *const *)left, *b = *(const void *const *)right;

	return COMPARE((uintptr_t)a->run_id, (uintptr_t)b->run_id);
}

/* The sort is stable, so the first process of a run has a rank if any of them has. */
static bool has_second_run_without_ranks(struct warnings *warnings, const struct job *job)
{
	const struct process **sorted =
		(const struct process **)heap_allocate(job->process_count + 1, sizeof(void *));
	size_t runs = 0, ranked = 0;

	warnings->out_of_memory |= !sorted;
	if (!sorted)
		return false;
	for (size_t i = 0; i < job->process_count; i++)
		sorted[i] = &job->processes[i];
	array_sort((void *)sorted, job->process_count, sizeof(void *), compare_by_run);
	for (size_t i = 0; i < job->process_count; i++) {
		if (i && sorted[i]->run_id == sorted[i - 1]->run_id)
			continue;
		runs++;
		ranked += sorted[i]->rank >= 0;
	}
	heap_free((void *)sorted);
	return runs > 1 && ranked < runs;
}

/* A launcher may start an `lfi run` for each rank. Those are one job, though their ids differ. */
static bool has_two_runs(struct warnings *warnings, const struct job *job)
{
	const struct process *last = NULL;

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		if (!has_rank_of_the_job(process))
			continue;
		if (last && last->rank == process->rank && last->run_id != process->run_id)
			return true;
		last = process;
	}
	return has_second_run_without_ranks(warnings, job);
}

/* Launchers give each rank a process group. An exec keeps the pid. */
static bool descends_from(const struct process *process, const struct process *elder)
{
	const struct process_lineage *lineage = &process->setup.lineage;

	if (process->host != elder->host)
		return false;
	if (process->pid == elder->pid)
		return process->start_ticks == elder->start_ticks &&
		       process->opened_ns > elder->opened_ns;
	return lineage->parent == elder->pid || lineage->group == elder->pid;
}

/* Whether a launcher gave @process its rank, which all from @first to @end have. */
static bool was_launched(const struct process *process, const struct process *first,
			 const struct process *end)
{
	const struct process_lineage *lineage = &process->setup.lineage;

	if (!lineage->job_name || (lineage->flags & (LINEAGE_FORKED | LINEAGE_SPAWNED)))
		return false;
	while (first < end && !descends_from(process, first))
		first++;
	return first == end;
}

/* One `lfi run` may hold several jobs. Without it, nothing says that two jobs are meant as one. */
static bool are_twins(const struct process *a, const struct process *b)
{
	if (*a->run_id)
		return a->command == b->command;
	return a->program == b->program || a->setup.lineage.job_name != b->setup.lineage.job_name;
}

static bool warn_of_twins(struct warnings *warnings, const struct process *first,
			  const struct process *end)
{
	for (const struct process *a = first; a < end; a++) {
		if (!was_launched(a, first, end))
			continue;
		for (const struct process *b = a + 1; b < end; b++) {
			if (!are_twins(a, b) || !was_launched(b, first, end))
				continue;
			warn(warnings,
			     "rank %d is here twice, as pid %d on %s and pid %d on %s, so the report "
			     "may add up several jobs" NEW_FOLDER_HINT,
			     a->rank, a->pid, a->host, b->pid, b->host);
			return true;
		}
	}
	return false;
}

void warn_of_mixed_runs(struct warnings *warnings, const struct job *job)
{
	const struct process *processes = job->processes;

	if (has_two_runs(warnings, job)) {
		warn(warnings,
		     "these files are of more than one run, and the report adds them up" NEW_FOLDER_HINT);
		return;
	}
	for (size_t first = 0, end = 0; first < job->process_count && processes[first].rank >= 0;
	     first = end) {
		while (end < job->process_count && processes[end].rank == processes[first].rank)
			end++;
		if (warn_of_twins(warnings, processes + first, processes + end))
			return;
	}
}
