#include "results/reader/findings.h"

#include "results/reader/array.h"
#include "results/reader/stack.h"

const char *add_finding(struct process_draft *draft, const struct chunk_view *view)
{
	struct process_finding *finding;

	if (view->finding.stack > draft->profile.stack_count ||
	    view->finding.other_stack > draft->profile.stack_count)
		return CAUSE_STACK;
	if (!*view->strings[0])
		return "it is damaged: a finding names no check";
	finding = ARRAY_APPEND(draft->process.findings, draft->process.finding_count);
	if (!finding)
		return CAUSE_NO_MEMORY;
	*finding = (struct process_finding){ .check = job_string(draft->job, view->strings[0]),
					     .message = job_string(draft->job, view->strings[1]),
					     .manual = job_string(draft->job, view->strings[2]),
					     .first = view->finding };
	return finding->check && finding->message && finding->manual ? NULL : CAUSE_NO_MEMORY;
}

static const struct named_call *name_call(struct job *job, const struct process *process,
					  uint32_t index)
{
	struct job_stack *stack = index ? process->profile.sites[index - 1].stack : NULL;
	const struct named_call *call;

	if (!stack || !stack->frame_count)
		return NULL;
	call = stack_call(job, stack, process);
	job->out_of_memory |= !call;
	return call;
}

int compare_findings(const struct process_finding *a, const struct process_finding *b)
{
	return strcmp(a->check, b->check)
		       ?: a->call && b->call ? compare_sites(a->call->site, b->call->site)
					     : COMPARE(!a->call, !b->call);
}

static int earliest_of_each_first(const void *left, const void *right)
{
	const struct process_finding *a = left, *b = right;

	return compare_findings(a, b) ?: COMPARE(a->first.first_ns, b->first.first_ns);
}

static void sum_findings(struct job *job, struct process *process)
{
	struct process_finding *findings = process->findings;
	size_t kept = 0;

	for (size_t i = 0; i < process->finding_count; i++) {
		const struct finding_chunk *first = &findings[i].first;

		findings[i].count =
			first->count + (process->state == PROCESS_RUNNING ? 0 : first->if_ended);
		if (!findings[i].count)
			continue;
		findings[i].call = name_call(job, process, first->stack);
		findings[i].other = name_call(job, process, first->other_stack);
		findings[kept++] = findings[i];
	}
	array_sort(findings, kept, sizeof(*findings), earliest_of_each_first);
	process->finding_count = 0;
	for (size_t i = 0; i < kept; i++)
		if (i && !compare_findings(&findings[process->finding_count - 1], &findings[i]))
			findings[process->finding_count - 1].count += findings[i].count;
		else
			findings[process->finding_count++] = findings[i];
}

void job_sum_findings(struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++)
		sum_findings(job, &job->processes[i]);
}
