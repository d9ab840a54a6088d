#include "cli/sweep/sweep.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/gather.h"
#include "cli/message.h"
#include "cli/runs.h"
#include "cli/sweep/describe.h"
#include "output/text/page.h"
#include "output/unicode.h"
#include "results/reader/array.h"

/* With this when= the rule counts its calls, and never fires. */
#define NEVER ((uint64_t)INT64_MAX)
#define MAX_TOLD_REPORTS 8
#define TIMEOUT_FACTOR 10
#define LEAST_TIMEOUT_NS (5 * NS_PER_S)

char *sweep_rule_at(const struct sweep *sweep, uint64_t number)
{
	char *rule;

	if (asprintf(&rule, "%s when=%" PRIu64, sweep->rule, number) >= 0)
		return rule;
	tell("out of memory");
	return NULL;
}

/* The swept rule comes first, and so has the name that it has alone. */
static char *rules_at(const struct sweep *sweep, uint64_t number)
{
	char *swept = sweep_rule_at(sweep, number), *rules = NULL;

	if (swept && asprintf(&rules, "%s\n%s", swept, sweep->diagnosis_rule) < 0) {
		tell("out of memory");
		rules = NULL;
	}
	free(swept);
	return rules;
}

static void explain_no_calls(const struct job *job)
{
	struct job swept = *job;
	struct page page = { .stream = stderr,
			     .job = &swept,
			     .options.utf8 = environment_is_utf8() };

	swept.rule_count = MIN(job->rule_count, 1);
	tell("the rule never fires, so there is nothing to sweep");
	print_warnings(&page);
}

/* False if the sweep cannot go on. */
static bool try_at(struct sweep *sweep, uint64_t number, struct trial *trial)
{
	char id[RUN_ID_SIZE], *rule = rules_at(sweep, number);
	const struct launch launch = { .command = sweep->command,
				       .preload = sweep->preload,
				       .rules = rule,
				       .output = sweep->folder,
				       .run_id = id };
	struct job job = { .run_id = id };
	struct evidence evidence = { 0 };
	bool ran;

	*trial = (struct trial){ 0 };
	new_run_id(id);
	ran = rule && watch_command(launch, sweep->timeout_ns ? sweep->timeout_ns : NO_TIMEOUT,
				    sweep->all_end, &trial->ending, &evidence);
	free(rule);
	sweep->interruption = trial->ending.interruption;
	if (ran && !sweep->interruption) {
		gather_results(&job, &launch.output, 1);
		job.is_mpi_without_libfabric = sweep->is_mpi && !job.process_count;
		if (number == NEVER)
			excuses_learn(&sweep->excuses, &evidence, &job);
		trial->cause = cause_of(&trial->ending, &evidence, &job, &sweep->excuses);
		trial_judge(trial, &job);
		if (number == NEVER && trial->outcome == OUTCOME_SURVIVED && !trial->calls)
			explain_no_calls(&job);
	}
	if (trial->outcome != OUTCOME_HANG || !trial->fired) {
		diagnosis_free(trial->ending.diagnosis);
		trial->ending.diagnosis = NULL;
	}
	evidence_free(&evidence);
	job_free(&job);
	remove_files_in(sweep->folder);
	return ran && !sweep->interruption;
}

static void complain_of_failure(const struct trial *trial)
{
	tell("the command fails even without the fault: %s", outcome_label(trial).text);
	print_output(&(struct page){ .stream = stderr }, trial);
}

static void tell_usual_reports(const struct sanitizer_reports *reports, bool has_passed)
{
	for (size_t i = 0; i < MIN(reports->count, MAX_TOLD_REPORTS); i++)
		tell("%s: %s",
		     has_passed ? "reported without the fault too, so not counted" : "reported",
		     reports->list[i].summary);
	if (reports->count > MAX_TOLD_REPORTS)
		tell("and %zu more", reports->count - MAX_TOLD_REPORTS);
}

static bool try_without_fault(struct sweep *sweep)
{
	struct trial trial;

	tell("running the command without the fault");
	if (!try_at(sweep, NEVER, &trial))
		return false;
	if (trial.outcome != OUTCOME_SURVIVED)
		complain_of_failure(&trial);
	tell_usual_reports(&sweep->excuses.reports, trial.outcome == OUTCOME_SURVIVED);
	if (trial.outcome != OUTCOME_SURVIVED)
		return false;
	sweep->calls = trial.calls;
	sweep->all_end = !trial.ending.left_some;
	if (!sweep->timeout_ns)
		sweep->timeout_ns =
			sweep->delay_ns +
			MAX(LEAST_TIMEOUT_NS, TIMEOUT_FACTOR * trial.ending.duration_ns);
	if (sweep->calls)
		tell("it passed in %s, with %" PRIu64 " matching call%s; the timeout is %s",
		     as_duration(trial.ending.duration_ns).text, sweep->calls,
		     plural(sweep->calls, "s"), as_duration(sweep->timeout_ns).text);
	return sweep->calls;
}

static struct finding *find_alike(struct sweep *sweep, const struct trial *trial)
{
	struct finding *added;

	for (size_t i = 0; i < sweep->finding_count; i++)
		if (trials_are_alike(&sweep->findings[i].first, trial))
			return &sweep->findings[i];
	added = ARRAY_APPEND(sweep->findings, sweep->finding_count);
	if (added)
		added->first = *trial;
	return added;
}

static bool add_run(struct sweep *sweep, const struct trial *trial)
{
	struct finding *finding = find_alike(sweep, trial);
	uint64_t *number = finding ? ARRAY_APPEND(finding->numbers, finding->count) : NULL;
	char buffer[1024];
	struct text site = TEXT_IN(buffer);

	if (!finding || finding->first.ending.diagnosis != trial->ending.diagnosis)
		diagnosis_free(trial->ending.diagnosis);
	if (!number) {
		tell("out of memory");
		return false;
	}
	*number = ++sweep->runs;
	if (*trial->cause.doubtful)
		memcpy(sweep->doubtful, trial->cause.doubtful, sizeof(sweep->doubtful));
	if (trial->site_count) {
		text_add(&site, ": ");
		text_add_site(&site, trial->sites);
	}
	tell("[%" PRIu64 "/%" PRIu64 "] %s%s", sweep->runs,
	     MIN(sweep->max, MAX(sweep->calls, sweep->runs)), outcome_label(trial).text,
	     text_string(&site));
	return true;
}

/* A run that fails before the fault proves nothing about the calls that it did not reach. */
static enum sweep_end end_without_firing(const struct sweep *sweep, const struct trial *trial)
{
	if (trial->outcome != OUTCOME_SURVIVED) {
		complain_of_failure(trial);
		return SWEEP_FAILED;
	}
	if (sweep->runs)
		return SWEEP_COMPLETE;
	tell("the rule never fires: it matched calls in the first run, but none in the second");
	return SWEEP_FAILED;
}

static enum sweep_end try_each_call(struct sweep *sweep)
{
	struct trial trial = { 0 };

	while (sweep->runs < sweep->max) {
		if (!try_at(sweep, sweep->runs + 1, &trial))
			return SWEEP_FAILED;
		if (!trial.fired)
			return end_without_firing(sweep, &trial);
		if (!add_run(sweep, &trial))
			return SWEEP_FAILED;
	}
	return MAX(sweep->calls, trial.calls) > sweep->runs ? SWEEP_CUT_SHORT : SWEEP_COMPLETE;
}

void sweep_run(struct sweep *sweep)
{
	sweep->end = SWEEP_FAILED;
	if (!prepare_temporary_folder("sweep", sweep->folder))
		return;
	if (try_without_fault(sweep))
		sweep->end = try_each_call(sweep);
	if (sweep->interruption)
		sweep->end = SWEEP_INTERRUPTED;
	rmdir(sweep->folder);
}

uint64_t sweep_count(const struct sweep *sweep, enum outcome outcome)
{
	uint64_t count = 0;

	for (size_t i = 0; i < sweep->finding_count; i++)
		if (sweep->findings[i].first.outcome == outcome)
			count += sweep->findings[i].count;
	return count;
}

void sweep_free(struct sweep *sweep)
{
	for (size_t i = 0; i < sweep->finding_count; i++) {
		free(sweep->findings[i].numbers);
		diagnosis_free(sweep->findings[i].first.ending.diagnosis);
	}
	free(sweep->findings);
	excuses_free(&sweep->excuses);
}
