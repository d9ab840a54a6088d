#include "results/reader/finish.h"

#include <string.h>

#include "results/reader/array.h"
#include "results/reader/backlog.h"
#include "results/reader/findings.h"
#include "results/reader/join.h"
#include "results/reader/profile_sums.h"
#include "results/reader/waiting.h"

static int compare_processes(const void *left, const void *right)
{
	const struct process *a = left, *b = right;
	/* Unsigned, so that processes without a rank come last. */
	int order = COMPARE((uint32_t)a->rank, (uint32_t)b->rank);

	if (!order)
		order = strcmp(a->host, b->host);
	if (!order)
		order = COMPARE(a->pid, b->pid);
	if (!order)
		order = COMPARE(a->opened_ns, b->opened_ns);
	return order ? order : COMPARE(a->inode, b->inode);
}

static int compare_skipped(const void *left, const void *right)
{
	const struct skipped_file *a = left, *b = right;

	return strcmp(a->path, b->path);
}

static bool add_delays(struct delays *sum, const struct delays *more)
{
	if (more->achieved.count)
		sum->asked_ns = more->asked_ns;
	if (more->achieved.count && more->was_set) {
		sum->was_set = true;
		sum->set_ns = more->set_ns;
	}
	return times_add(&sum->achieved, &more->achieved);
}

static void sum_rules(struct job *job, const struct process *process)
{
	for (size_t i = 0; i < process->rule_count; i++) {
		const struct process_rule *share = &process->rules[i];

		share->rule->process_count++;
		share->rule->matched += share->matched;
		share->rule->fired += share->fired;
		for (enum miss miss = 0; miss < MISS_COUNT; miss++)
			share->rule->misses[miss] += share->misses[miss];
		if (process->state != PROCESS_RUNNING)
			share->rule->undelivered += share->undelivered;
		if (share->fired)
			share->rule->tuning = share->tuning;
		link_figures_add(&share->rule->link, &share->link);
		if (!add_delays(&share->rule->delays, &share->delays))
			job->out_of_memory = true;
	}
}

static int compare_channel_items(const void *a, const void *b)
{
	return compare_channels(a, b);
}

void job_finish(struct job *job)
{
	size_t kept = 0;

	array_sort(job->processes, job->process_count, sizeof(struct process), compare_processes);
	array_sort(job->channels, job->channel_count, sizeof(struct job_channel),
		   compare_channel_items);
	array_sort(job->skipped, job->skipped_count, sizeof(struct skipped_file), compare_skipped);
	for (size_t i = 0; i < job->process_count; i++) {
		struct process *process = &job->processes[i];
		const struct process *last = kept ? &job->processes[kept - 1] : NULL;

		if (last && last->inode && last->inode == process->inode &&
		    last->device == process->device) {
			process_free(process);
			continue;
		}
		sum_rules(job, process);
		job->processes[kept++] = *process;
	}
	job->process_count = kept;
	job_set_ages(job);
	job_join_peers(job);
	job_sum_messages_sent(job);
	job_sum_findings(job);
	job_sum_profiles(job);
}
