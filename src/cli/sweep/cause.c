#include "cli/sweep/cause.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "results/reader/array.h"

struct inquiry {
	const struct ending *ending;
	const struct evidence *evidence;
	const struct excuses *excuses;
	struct cause cause;
	int rule_signal;	   /* that a `kill` rule has sent to some process, or 0 */
	bool command_is_bystander; /* it has a result file, and got no such signal */
	bool any_died;		   /* without exit() */
	bool command_exited;	   /* itself, so it was no launcher */
};

void excuses_learn(struct excuses *excuses, struct evidence *evidence, const struct job *job)
{
	excuses->reports = evidence->reports;
	evidence->reports = (struct sanitizer_reports){ 0 };
	for (size_t i = 0; i < job->process_count; i++) {
		char(*name)[PROGRAM_NAME_SIZE];

		if (job->processes[i].state != PROCESS_DIED)
			continue;
		name = ARRAY_APPEND(excuses->vanishing, excuses->vanishing_count);
		if (name)
			snprintf(*name, sizeof(*name), "%s", job->processes[i].program);
	}
}

void excuses_free(struct excuses *excuses)
{
	free(excuses->reports.list);
	free(excuses->vanishing);
}

static bool usually_vanishes(const struct excuses *excuses, const char *program)
{
	for (size_t i = 0; i < excuses->vanishing_count; i++)
		if (strncmp(excuses->vanishing[i], program, PROGRAM_NAME_SIZE - 1) == 0)
			return true;
	return false;
}

static void suspect(struct inquiry *inquiry, enum cause_kind kind, int number, const char *program)
{
	if (kind <= inquiry->cause.kind)
		return;
	inquiry->cause.kind = kind;
	inquiry->cause.signal = number;
	snprintf(inquiry->cause.program, sizeof(inquiry->cause.program), "%s", program);
}

static void suspect_signal(struct inquiry *inquiry, int number, const char *program)
{
	const bool is_clean = sigismember(&inquiry->excuses->clean_signals, number) == 1;

	if (number)
		suspect(inquiry, is_clean ? CAUSE_CLEAN_SIGNAL : CAUSE_SIGNAL, number, program);
}

/* Of signals whose processes are not known, so that one may be the rule's. False for none. */
static bool suspect_signals(struct inquiry *inquiry, const sigset_t *signals, const char *program)
{
	bool any = false;

	for (int number = 1; number <= LAST_PLAIN_SIGNAL; number++) {
		if (sigismember(signals, number) == 1 && number != inquiry->rule_signal) {
			suspect_signal(inquiry, number, program);
			any = true;
		}
	}
	return any;
}

static bool has_failed(const struct ending *ending)
{
	return ending->timed_out || ending->wait_status;
}

/* A launcher ends the other ranks when one fails, and says so if one has crashed. */
static void judge_unknown_end(struct inquiry *inquiry, const struct process *process,
			      bool reports_itself)
{
	const struct told_signals *told = &inquiry->evidence->told;
	const bool is_usual = usually_vanishes(inquiry->excuses, process->program);

	if (process->rank >= 0) {
		if (suspect_signals(inquiry, &told->by_launcher, "") ||
		    has_failed(inquiry->ending) || is_usual)
			return;
	} else if (suspect_signals(inquiry, &told->by_anyone, "")) {
		return;
	}
	if (!is_usual)
		suspect(inquiry, CAUSE_UNKNOWN, 0, process->program);
	else if (!reports_itself)
		snprintf(inquiry->cause.doubtful, sizeof(inquiry->cause.doubtful), "%s",
			 process->program);
}

/* Other signals are how scripts and launchers end a process. A rank's pipes are its launcher's. */
static bool is_own_doing(int number, const struct process *process)
{
	return is_fault_signal(number) || (number == SIGPIPE && process->rank < 0);
}

/* The swept rule is the first, and the only one that may kill. */
static int signal_sent_to(const struct process *process)
{
	return process->rule_count && process->rules->signal <= LAST_PLAIN_SIGNAL
		       ? (int)process->rules->signal
		       : 0;
}

static void judge_process(struct inquiry *inquiry, const struct process *process)
{
	const struct followed *followed = deaths_find(&inquiry->evidence->deaths, process);
	const int sent = signal_sent_to(process);

	inquiry->any_died |= process->state == PROCESS_DIED;
	if (process->pid == inquiry->ending->pid && !process->elsewhere) {
		inquiry->command_exited |= process->state == PROCESS_EXITED;
		inquiry->command_is_bystander |= !sent;
		return;
	}
	/* A process that was out of reach may have been ended with a run that hung. */
	if (followed ? followed->was_stopped : inquiry->ending->timed_out)
		return;
	if (followed && followed->has_status) {
		if (WIFSIGNALED(followed->wait_status) && WTERMSIG(followed->wait_status) != sent &&
		    is_own_doing(WTERMSIG(followed->wait_status), process))
			suspect_signal(inquiry, WTERMSIG(followed->wait_status), process->program);
	} else if (process->state == PROCESS_DIED && !sent) {
		judge_unknown_end(inquiry, process, followed && followed->is_sanitized);
	}
}

/* The status of a shell or a launcher may stand for the signal that ended its child. */
static void judge_status(struct inquiry *inquiry)
{
	const struct ending *ending = inquiry->ending;
	const int number = WEXITSTATUS(ending->wait_status) - SIGNAL_STATUS_BASE;

	if (is_fault_signal(number) && number != inquiry->rule_signal)
		suspect_signal(inquiry, number, "");
	else if (inquiry->any_died && !inquiry->rule_signal && number > 0 &&
		 number <= LAST_PLAIN_SIGNAL)
		suspect_signal(inquiry, signal_behind_srun(ending->tail, number), "");
}

static bool is_of_rule(const struct sanitizer_report *report, const struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++)
		if (job->processes[i].pid == report->pid &&
		    sanitizers_tells_signal(report, signal_sent_to(&job->processes[i])))
			return true;
	return false;
}

static const struct sanitizer_report *first_new_report(const struct inquiry *inquiry,
						       const struct job *job)
{
	const struct sanitizer_reports *reports = &inquiry->evidence->reports;

	for (size_t i = 0; i < reports->count; i++)
		if (!sanitizers_is_usual(&reports->list[i], &inquiry->excuses->reports) &&
		    !is_of_rule(&reports->list[i], job))
			return &reports->list[i];
	return NULL;
}

struct cause cause_of(const struct ending *ending, const struct evidence *evidence,
		      const struct job *job, const struct excuses *excuses)
{
	struct inquiry inquiry = { .ending = ending, .evidence = evidence, .excuses = excuses };
	const struct sanitizer_report *report = first_new_report(&inquiry, job);

	for (size_t i = 0; !inquiry.rule_signal && i < job->process_count; i++)
		inquiry.rule_signal = signal_sent_to(&job->processes[i]);
	for (size_t i = 0; i < job->process_count; i++)
		judge_process(&inquiry, &job->processes[i]);
	suspect_signals(&inquiry, &evidence->orphan_signals, "");
	if (WIFSIGNALED(ending->wait_status)) {
		/* A wrapper such as timeout(1) ends with the signal that ended its child. */
		if (inquiry.command_is_bystander ||
		    WTERMSIG(ending->wait_status) != inquiry.rule_signal)
			suspect_signal(&inquiry, WTERMSIG(ending->wait_status), "");
	} else if (has_failed(ending) && !inquiry.command_exited) {
		/* A program that returns a negative error number has a status above 128 too. */
		suspect_signals(&inquiry, &evidence->told.by_launcher, "");
		judge_status(&inquiry);
	}
	if (report) {
		suspect(&inquiry, CAUSE_SANITIZER,
			inquiry.cause.kind == CAUSE_SIGNAL ? inquiry.cause.signal : 0,
			report->program);
		inquiry.cause.report = *report;
	}
	return inquiry.cause;
}

bool causes_are_alike(const struct cause *a, const struct cause *b)
{
	return a->kind == b->kind && a->signal == b->signal &&
	       strcmp(a->program, b->program) == 0 &&
	       strcmp(a->report.summary, b->report.summary) == 0;
}
