#include "cli/diff/compare.h"

#include "cli/diff/steps.h"
#include "output/mixture.h"
#include "output/verdict/verdict.h"

static bool total_run(struct diff_run *run)
{
	const struct job *job = run->job;

	return !job->out_of_memory && verdict_find(&run->verdict, job) &&
	       total_waiting(job, &run->waiting) && total_processes(job, &run->processes) &&
	       total_errors(job, &run->errors) && total_findings(job, &run->findings);
}

static void note_flaws(struct comparison *comparison, enum side side)
{
	const struct job *job = comparison->runs[side].job;
	struct warnings mixture = { 0 };

	warn_of_mixed_runs(&mixture, job);
	if (mixture.count)
		warn(&comparison->notes,
		     "%s holds more than one run, and they are added up; give each its own folder",
		     side_name(side));
	comparison->out_of_memory |= mixture.out_of_memory;
	warnings_free(&mixture);
	if (job->skipped_count)
		warn(&comparison->notes, "%s file%s of %s could not be read",
		     as_count(job->skipped_count).text, plural(job->skipped_count, "s"),
		     side_name(side));
	if (job_is_incomplete(job))
		warn(&comparison->notes, "a file of %s could not grow, so some results are missing",
		     side_name(side));
	if (job_is_old(job))
		warn(&comparison->notes,
		     "%s was made by an older lfi, which kept no error codes, domains or variables",
		     side_name(side));
}

static int by_rank(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return COMPARE(a->topic, b->topic) ?: COMPARE(b->weight, a->weight);
}

bool compare_runs(struct comparison *comparison)
{
	for_each_side(side) {
		if (!total_run(&comparison->runs[side]))
			return false;
		note_flaws(comparison, side);
	}
	pair_processes(comparison);
	pair_sites(comparison);
	if (comparison->out_of_memory)
		return false;
	compare_endings(comparison);
	compare_rules(comparison);
	compare_trouble(comparison);
	compare_settings(comparison);
	compare_times(comparison);
	compare_traffic(comparison);
	array_sort(comparison->changes, comparison->change_count, sizeof(struct change), by_rank);
	return !comparison->out_of_memory && !comparison->notes.out_of_memory;
}
