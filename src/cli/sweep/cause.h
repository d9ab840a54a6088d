/* Decides whether any process of a run crashed, and of what. */
#ifndef LFI_CLI_SWEEP_CAUSE_H
#define LFI_CLI_SWEEP_CAUSE_H

#include "cli/sweep/watch.h"

/* The worst in a run is its cause. */
enum cause_kind {
	CAUSE_NONE,
	CAUSE_CLEAN_SIGNAL,
	CAUSE_UNKNOWN, /* a process ended without exit(), and nothing says how */
	CAUSE_SIGNAL,
	CAUSE_SANITIZER,
};

struct cause {
	enum cause_kind kind;
	int signal;			 /* or 0 */
	char program[PROGRAM_NAME_SIZE]; /* empty for the command itself, or if it is not known */
	struct sanitizer_report report;
	/* A program whose unknown end was passed over as usual, though it may have been a crash. */
	char doubtful[PROGRAM_NAME_SIZE];
};

/* What is no crash. Start from a zeroed one. */
struct excuses {
	sigset_t clean_signals;
	/* Of the run without a fault: */
	struct sanitizer_reports reports;
	char (*vanishing)[PROGRAM_NAME_SIZE]; /* the programs that ended without exit() */
	size_t vanishing_count;
};

/* From the run without a fault. It takes over the reports of @evidence. */
void excuses_learn(struct excuses *excuses, struct evidence *evidence, const struct job *job);
void excuses_free(struct excuses *excuses);

struct cause cause_of(const struct ending *ending, const struct evidence *evidence,
		      const struct job *job, const struct excuses *excuses);
bool causes_are_alike(const struct cause *a, const struct cause *b);

#endif
