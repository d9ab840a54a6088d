#include "cli/sweep/trial.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>

/* Shells, mpirun and srun add this to the signal that ended their child. */
#define SIGNAL_STATUS_BASE 128
#define LAST_PLAIN_SIGNAL 31

static bool has_site(const struct trial *trial, const struct site *site)
{
	for (size_t i = 0; i < trial->site_count; i++)
		if (trial->sites[i].caller == site->caller &&
		    strcmp(trial->sites[i].op, site->op) == 0)
			return true;
	return false;
}

static bool was_delivered(const struct process_rule *share)
{
	return share->fired > share->undelivered;
}

static bool any_was_delivered(const struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++)
		for (size_t j = 0; j < job->processes[i].rule_count; j++)
			if (was_delivered(&job->processes[i].rules[j]))
				return true;
	return false;
}

/* If any process got its fault, those whose fault was never delivered are not listed as sites. */
static void add_share(struct trial *trial, const struct process_rule *share, int32_t rank,
		      bool any_delivered)
{
	struct site site = { .rank = rank };

	trial->calls = MAX(trial->calls, share->matched);
	trial->fired |= share->fired > 0;
	if (any_delivered && !was_delivered(share))
		return;
	if (!share->fired || !share->origin.op || trial->site_count == MAX_SITES)
		return;
	snprintf(site.op, sizeof(site.op), "%s", share->origin.op);
	site.caller = caller_of(&share->origin);
	if (!has_site(trial, &site))
		trial->sites[trial->site_count++] = site;
}

/* The status of MPICH's launcher does not tell that a rank crashed, but its output does. */
static int signal_in_output(const char *output)
{
	static const char mark[] = "(signal ";
	const char *line = strstr(output, "TERMINATED WITH THE EXIT STRING");
	const char *at = line ? strstr(line, mark) : NULL;
	const int number = at ? (int)strtol(at + strlen(mark), NULL, 10) : 0;

	return is_fault_signal(number) ? number : 0;
}

/*
 * srun's status is the highest of its tasks', which may be that of one that it ended itself, after
 * another had failed. But it prints how each ended. Gives the signal that stands for them, or 0.
 */
static int signal_behind_srun(const char *output, int number)
{
	static const char error[] = "srun: error: ", exited[] = ": Exited with exit code ";
	bool is_first = true;

	for (const char *at = strstr(output, error); at; at = strstr(at + 1, error)) {
		char line[LINE_MAX];
		const char *code;

		snprintf(line, sizeof(line), "%.*s", (int)strcspn(at, "\n"), at);
		if (!strstr(line, ": task"))
			continue;
		code = strstr(line, exited);
		for (int fault = 1; fault <= LAST_PLAIN_SIGNAL; fault++)
			if (is_fault_signal(fault) && strstr(line, strsignal(fault)))
				return fault;
		if (is_first && code) {
			const int behind =
				(int)strtol(code + strlen(exited), NULL, 10) - SIGNAL_STATUS_BASE;

			number = behind > 0 && behind <= LAST_PLAIN_SIGNAL ? behind : 0;
		}
		is_first = false;
	}
	return number;
}

/* The signal that ended a process for which the command was only a launcher, or 0. */
static int signal_behind(const struct ending *ending, const struct job *job)
{
	const int number = WEXITSTATUS(ending->wait_status) - SIGNAL_STATUS_BASE;
	bool any_died = false;

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		/* A program that returns a negative error number has such a status too. */
		if (process->pid == ending->pid && !process->elsewhere &&
		    process->state == PROCESS_EXITED)
			return 0;
		any_died |= process->state == PROCESS_DIED;
	}
	if (is_fault_signal(number))
		return number;
	if (any_died && number > 0 && number <= LAST_PLAIN_SIGNAL)
		return signal_behind_srun(ending->tail, number);
	return signal_in_output(ending->tail);
}

static int crash_signal(const struct ending *ending, const struct job *job)
{
	if (ending->orphan_signal)
		return ending->orphan_signal;
	/* By default srun leaves the other tasks waiting for one that has crashed. */
	if (ending->timed_out) {
		const int number = signal_behind_srun(ending->tail, 0);

		return is_fault_signal(number) ? number : 0;
	}
	if (WIFSIGNALED(ending->wait_status))
		return WTERMSIG(ending->wait_status);
	return WEXITSTATUS(ending->wait_status) ? signal_behind(ending, job) : 0;
}

void trial_judge(struct trial *trial, const struct job *job)
{
	const bool any_delivered = any_was_delivered(job);

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		for (size_t j = 0; j < process->rule_count; j++)
			add_share(trial, &process->rules[j], process->rank, any_delivered);
	}
	trial->signal = crash_signal(&trial->ending, job);
	if (trial->signal) {
		trial->outcome = OUTCOME_CRASH;
	} else if (trial->ending.timed_out) {
		trial->outcome = OUTCOME_HANG;
	} else if (WEXITSTATUS(trial->ending.wait_status)) {
		trial->status = WEXITSTATUS(trial->ending.wait_status);
		trial->outcome = OUTCOME_ERROR;
	} else {
		trial->outcome =
			trial->fired && !any_delivered ? OUTCOME_UNDELIVERED : OUTCOME_SURVIVED;
	}
}

bool trials_are_alike(const struct trial *a, const struct trial *b)
{
	if (a->outcome != b->outcome || a->signal != b->signal || a->status != b->status ||
	    a->site_count != b->site_count)
		return false;
	for (size_t i = 0; i < a->site_count; i++)
		if (!has_site(b, &a->sites[i]))
			return false;
	return true;
}
