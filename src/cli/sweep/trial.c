#include "cli/sweep/trial.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>

static bool has_site(const struct trial *trial, const struct site *site)
{
	for (size_t i = 0; i < trial->site_count; i++)
		if (callers_are_alike(&trial->sites[i].callers, &site->callers) &&
		    strcmp(trial->sites[i].op, site->op) == 0)
			return true;
	return false;
}

static bool was_delivered(const struct process_rule *share)
{
	return share->fired > share->undelivered + share->misses[MISS_DEVICE] +
				      share->misses[MISS_NO_COPY] + share->misses[MISS_TOO_SHORT];
}

/* NULL if the swept rule, which is the first of all, does not apply to @process. */
static const struct process_rule *swept_share(const struct job *job, const struct process *process)
{
	return process->rule_count && process->rules->rule == job->rules[0] ? process->rules : NULL;
}

static bool any_was_delivered(const struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++) {
		const struct process_rule *share = swept_share(job, &job->processes[i]);

		if (share && was_delivered(share))
			return true;
	}
	return false;
}

/* If any process got its fault, those whose fault was never delivered are not listed as sites. */
static void add_share(struct trial *trial, const struct process *process,
		      const struct process_rule *share, bool any_delivered)
{
	struct site site = { .rank = process->rank };

	trial->calls = MAX(trial->calls, share->matched);
	trial->fired |= share->fired > 0;
	if (any_delivered && !was_delivered(share))
		return;
	if (!share->fired || !share->origin.op || trial->site_count == MAX_SITES)
		return;
	snprintf(site.op, sizeof(site.op), "%s", share->origin.op);
	callers_find(&site.callers, process, &share->origin);
	if (!has_site(trial, &site))
		trial->sites[trial->site_count++] = site;
}

void trial_judge(struct trial *trial, const struct job *job)
{
	const bool any_delivered = any_was_delivered(job);

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process_rule *share = swept_share(job, &job->processes[i]);

		if (share)
			add_share(trial, &job->processes[i], share, any_delivered);
	}
	if (trial->cause.kind > CAUSE_CLEAN_SIGNAL) {
		trial->outcome = OUTCOME_CRASH;
	} else if (trial->ending.timed_out) {
		trial->outcome = OUTCOME_HANG;
	} else if (WEXITSTATUS(trial->ending.wait_status)) {
		trial->status = WEXITSTATUS(trial->ending.wait_status);
		trial->outcome = OUTCOME_ERROR;
	} else if (trial->cause.kind == CAUSE_CLEAN_SIGNAL) {
		trial->status = SIGNAL_STATUS_BASE + trial->cause.signal;
		trial->outcome = OUTCOME_ERROR;
	} else if (WIFSIGNALED(trial->ending.wait_status)) { /* by the rule */
		trial->status = SIGNAL_STATUS_BASE + WTERMSIG(trial->ending.wait_status);
		trial->outcome = OUTCOME_ERROR;
	} else {
		trial->outcome =
			trial->fired && !any_delivered ? OUTCOME_UNDELIVERED : OUTCOME_SURVIVED;
	}
}

bool trials_are_alike(const struct trial *a, const struct trial *b)
{
	if (a->outcome != b->outcome || !causes_are_alike(&a->cause, &b->cause) ||
	    a->status != b->status || a->site_count != b->site_count)
		return false;
	for (size_t i = 0; i < a->site_count; i++)
		if (!has_site(b, &a->sites[i]))
			return false;
	return true;
}
