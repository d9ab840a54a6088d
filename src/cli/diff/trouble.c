#include "cli/diff/steps.h"

#include <stdio.h>

#include "output/decode.h"
#include "output/verdict/verdict.h"

/* A failure that the job got over is left to the errors. */
static bool went_wrong(const struct job_verdict *verdict)
{
	return verdict->hangs || verdict->kind == WHY_NO_PROVIDER || verdict->kind == WHY_DIED;
}

static bool are_same_verdict(const struct job_verdict *a, const struct job_verdict *b)
{
	if (a->kind != b->kind || a->hangs != b->hangs || a->culprit_count != b->culprit_count)
		return false;
	for (size_t i = 0; i < a->culprit_count; i++)
		if (a->culprits[i]->rank != b->culprits[i]->rank)
			return false;
	return true;
}

static bool has_any(const struct job *job, enum process_state state)
{
	for (size_t i = 0; i < job->process_count; i++)
		if (job->processes[i].state == state)
			return true;
	return false;
}

static bool has_all_exited(const struct job *job)
{
	return !has_any(job, PROCESS_RUNNING) && !has_any(job, PROCESS_DIED);
}

static void compare_verdicts(struct comparison *comparison, enum side side)
{
	const struct job_verdict *own = &comparison->runs[side].verdict;
	const struct diff_run *other = &comparison->runs[other_side(side)];
	const char *name = verdict_name(own->kind);
	/* Once it has ended, a rank that crashed looks like one that stalled. */
	const bool hangs = own->hangs && own->kind != WHY_DIED &&
			   has_any(comparison->runs[side].job, PROCESS_RUNNING);

	if (!went_wrong(own))
		return;
	comparison->is_cut_short = true;
	if (are_same_verdict(own, &other->verdict)) {
		if (side == SIDE_B)
			warn(&comparison->notes, "both runs have the verdict `%s`; in B, %s", name,
			     own->summary);
	} else if (own->hangs && !other->waiting.process_count && !has_all_exited(other->job)) {
		warn(&comparison->notes,
		     "%s has the verdict `%s`: %s; the rule `* * * * track,profile` would show "
		     "whether %s hangs too",
		     side_name(side), name, own->summary, side_name(other_side(side)));
	} else {
		add_change(comparison,
			   (struct change){ .topic = TOPIC_VERDICT,
					    .side = side,
					    .weight = side,
					    .processes = own->culprits,
					    .process_count = own->culprit_count },
			   "%s %s (%s): %s", side_name(side), hangs ? "hangs" : "failed", name,
			   own->summary);
	}
}

/* Some programs never exit properly, so only a process that did in the other run stands out. */
static void compare_states(struct comparison *comparison, enum side side, enum process_state state,
			   const struct process **list)
{
	const enum side other = other_side(side);
	const bool have_others_exited = has_all_exited(comparison->runs[other].job);
	struct change change = { .topic = TOPIC_STATE, .side = side, .processes = list };

	for (size_t i = 0; i < comparison->pair_count; i++) {
		const struct process *const *both = comparison->pairs[i].processes;

		if (!both[side] || both[side]->state != state)
			continue;
		comparison->is_cut_short |= state == PROCESS_RUNNING;
		if (both[other] ? both[other]->state == PROCESS_EXITED : have_others_exited)
			list[change.process_count++] = both[side];
	}
	comparison->is_cut_short |= change.process_count != 0;
	if (change.process_count && !went_wrong(&comparison->runs[side].verdict))
		add_change(comparison, change, "only in %s, %s %s", side_name(side),
			   name_processes(list, change.process_count).text,
			   state == PROCESS_DIED
				   ? "ended with NO EXIT (signal, abort, _exit or exec)"
			   : change.process_count == 1 ? "is still running"
						       : "are still running");
}

void compare_endings(struct comparison *comparison)
{
	const struct process **list = (const struct process **)comparison_allocate(
		comparison, comparison->pair_count, sizeof(void *));

	if (!list)
		return;
	for_each_side(side) {
		compare_verdicts(comparison, side);
		compare_states(comparison, side, PROCESS_DIED, list);
		compare_states(comparison, side, PROCESS_RUNNING, list);
	}
	heap_free((void *)list);
	if (comparison->is_cut_short)
		warn(&comparison->notes,
		     "times and traffic are shown but not judged, since a run has not come to its end");
}

/* Whether the other run has a process in the place of any of these. */
static bool any_has_partner(const struct comparison *comparison, enum side side,
			    const struct process *const *processes, size_t count)
{
	for (size_t i = 0; comparison->is_excerpt && i < comparison->pair_count; i++)
		for (size_t j = 0; pair_is_whole(&comparison->pairs[i]) && j < count; j++)
			if (comparison->pairs[i].processes[side] == processes[j])
				return true;
	return !comparison->is_excerpt;
}

static bool tally_error(struct comparison *comparison, enum side side,
			const struct error_total *total)
{
	const struct process_error *error = total->earliest;
	const struct job *others = comparison->runs[other_side(side)].job;
	char buffer[128];
	struct text name = TEXT_IN(buffer);
	struct tally_row *row;

	text_add(&name, error->op);
	text_add(&name, " ");
	if (error->first.error)
		decode_error(&name, (uint32_t)error->first.error);
	else
		text_add(&name, "on a counter");
	text_add(&name, error_is_real_failure(error) ? "" : " (injected)");
	row = tally_add(&comparison->errors, text_string(&name), side, total, total->count);
	if (!row)
		return false;
	row->is_unseen[side] = false;
	row->is_unseen[other_side(side)] =
		!row->subjects[other_side(side)] &&
		(job_is_old(others) ||
		 !(job_would_count(others, error->info) || job_has_action(others, "track")) ||
		 !any_has_partner(comparison, side, total->processes, total->process_count));
	return true;
}

static void compare_error(struct comparison *comparison, const struct tally_row *row)
{
	const enum side side = larger_side(row->counts), other = other_side(side);
	const struct error_total *total = row->subjects[side];
	char buffer[512];
	struct text what = TEXT_IN(buffer);
	struct change change = { .topic = TOPIC_ERROR, .side = side };

	if (!total ||
	    (!error_is_real_failure(total->earliest) && has_change(comparison, TOPIC_FAULT)))
		return;
	change.processes = total->processes;
	change.process_count = total->process_count;
	text_add_failure(&what, total);
	if (row->is_unseen[other])
		warn(&comparison->notes,
		     "in %s, %s; the rule `* * * * count` would show whether it does in %s",
		     side_name(side), text_string(&what), side_name(other));
	else if (!row->counts[other])
		add_change(comparison, change, "only in %s, %s", side_name(side),
			   text_string(&what));
	else if (are_apart(row->counts, REPEAT_SHARE, REPEAT_LEAST))
		add_change(comparison, change, "%s has the error %s %s times, against %s in %s",
			   side_name(side), row->name, as_count(row->counts[side]).text,
			   as_count(row->counts[other]).text, side_name(other));
}

/* By check and op, which a rebuild leaves alone. */
static bool tally_finding(struct comparison *comparison, enum side side,
			  const struct finding_total *total)
{
	const struct named_call *call = total->earliest->call;
	const char *op = call ? call->op : NULL;
	const enum side other = other_side(side);
	struct tally_row *row;
	char name[128];

	snprintf(name, sizeof(name), "%s%s%s", total->earliest->check, op ? " in " : "", op ?: "");
	row = tally_add(&comparison->findings, name, side, total, total->count);
	if (!row)
		return false;
	row->amounts[side]++;
	row->is_unseen[side] = false;
	row->is_unseen[other] =
		!row->subjects[other] &&
		(!job_has_action(comparison->runs[other].job, "validate") ||
		 !any_has_partner(comparison, side, total->processes, total->process_count));
	return true;
}

static void compare_finding(struct comparison *comparison, const struct tally_row *row)
{
	const enum side side = larger_side(row->amounts), other = other_side(side);
	const struct finding_total *total = row->subjects[side];
	const struct change change = { .topic = TOPIC_FINDING,
				       .side = side,
				       .processes = total->processes,
				       .process_count = total->process_count };
	const struct named_call *call = total->earliest->call;

	if (row->is_unseen[other])
		warn(&comparison->notes,
		     "%s has the finding %s; the rule `* * * * validate` would show whether %s has",
		     side_name(side), row->name, side_name(other));
	else if (!row->amounts[other])
		add_change(comparison, change, "only %s has the finding %s%s%s, in %s: %s",
			   side_name(side), row->name, call ? " from " : "",
			   call ? call->site->place : "",
			   name_processes(total->processes, total->process_count).text,
			   total->earliest->message);
	else if (gap_of(row->amounts))
		add_change(comparison, change,
			   "%s has the finding %s at %s sites, against %s in %s", side_name(side),
			   row->name, as_count(row->amounts[side]).text,
			   as_count(row->amounts[other]).text, side_name(other));
}

void compare_trouble(struct comparison *comparison)
{
	for_each_side(side) {
		const struct diff_run *run = &comparison->runs[side];

		for (size_t i = 0; i < run->errors.count; i++)
			if (run->errors.items[i].earliest->answer == ANSWER_FAILURE)
				comparison->out_of_memory |=
					!tally_error(comparison, side, &run->errors.items[i]);
		for (size_t i = 0; i < run->findings.count; i++)
			comparison->out_of_memory |=
				!tally_finding(comparison, side, &run->findings.items[i]);
	}
	for (size_t i = 0; i < comparison->errors.count; i++)
		compare_error(comparison, &comparison->errors.rows[i]);
	for (size_t i = 0; i < comparison->findings.count; i++)
		compare_finding(comparison, &comparison->findings.rows[i]);
}
