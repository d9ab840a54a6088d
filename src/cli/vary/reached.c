#include "cli/vary/reached.h"

#include "output/warnings.h"

bool rule_selects_only_transmits(const struct rule *rule)
{
	for_each_op(op)
		if (op_mask_has(&rule->ops, op) && !op_is_outgoing(&op_infos[op]))
			return false;
	return true;
}

static uint64_t count_transfers(const struct job *job)
{
	uint64_t count = 0;

	for (size_t i = 0; i < job->process_count; i++)
		for (size_t j = 0; j < job->processes[i].op_count; j++) {
			const struct process_op *op = &job->processes[i].ops[j];

			if (op_is_outgoing(op->info))
				count += op->outcomes.ok + op->outcomes.errors;
		}
	return count;
}

static bool are_neighbours(const struct process *a, const struct process *b)
{
	return a->host == b->host && a->rank >= 0 && b->rank >= 0 && a->rank != b->rank;
}

/* A peer that is not known may be a neighbour. */
static bool may_have_called_a_neighbour(const struct process *process)
{
	for (size_t i = 0; i < process->peer_count; i++) {
		const struct process *peer = process->peers[i].remote.process;

		if (!peer || are_neighbours(process, peer))
			return true;
	}
	return false;
}

static bool neighbours_bypass_libfabric(const struct job *job)
{
	bool has_neighbours = false;

	for (size_t i = 0; i < job->process_count; i++) {
		if (may_have_called_a_neighbour(&job->processes[i]))
			return false;
		for (size_t j = 0; j < i && !has_neighbours; j++)
			has_neighbours = are_neighbours(&job->processes[i], &job->processes[j]);
	}
	return has_neighbours;
}

static bool has_message(const struct warnings *warnings, const char *part)
{
	for (size_t i = 0; i < warnings->count; i++)
		if (strstr(warnings->messages[i], part))
			return true;
	return false;
}

/* Those of the job and of the varied rule: the others are not what is being measured. */
static struct warnings find_warnings(const struct study *study, const struct job *job)
{
	struct job narrowed = *job;
	struct warnings warnings;

	if (study->rule_index < job->rule_count) {
		narrowed.rules += study->rule_index;
		narrowed.rule_count = 1;
	}
	narrowed.is_mpi_without_libfabric = study->is_mpi && !job->process_count;
	warnings_find(&warnings, &narrowed, SCOPE_JOB);
	if (neighbours_bypass_libfabric(job) && !has_message(&warnings, MPI_HINTS))
		warn(&warnings,
		     "ranks that share a host exchanged nothing through libfabric: MPI's shared memory "
		     "bypasses it, so no rule reaches those transfers%s",
		     MPI_HINTS);
	for (size_t i = 0; i < job->process_count; i++)
		for (size_t j = 0; j < job->processes[i].warning_count; j++)
			if (!has_message(&warnings, job->processes[i].warnings[j]))
				warn(&warnings, "%s", job->processes[i].warnings[j]);
	return warnings;
}

void reached_add(struct study *study, struct point *point, const struct job *job)
{
	const uint64_t fired =
		study->rule_index < job->rule_count ? job->rules[study->rule_index]->fired : 0;
	struct warnings warnings = find_warnings(study, job);

	point->fired += fired;
	point->transfers += count_transfers(job);
	if (warnings.count > study->warnings.count) {
		warnings_free(&study->warnings);
		study->warnings = warnings;
	} else {
		warnings_free(&warnings);
	}
}

void reached_conclude(struct study *study)
{
	struct warnings all = { 0 };

	for (size_t i = 0; i < study->point_count; i++)
		if (study->points[i].fired)
			return;
	if (!study_baseline(study))
		return;
	warn(&all, "the rule reached nothing, so these times do not show the effect of '%s'",
	     study->key);
	for (size_t i = 0; i < study->warnings.count; i++)
		warn(&all, "%s", study->warnings.messages[i]);
	warnings_free(&study->warnings);
	study->warnings = all;
}
