/* Runs a command with a fault at call 1, 2, 3, ..., and groups what became of it. */
#ifndef LFI_CLI_SWEEP_SWEEP_H
#define LFI_CLI_SWEEP_SWEEP_H

#include <limits.h>

#include "cli/sweep/trial.h"

/* Runs that were alike. */
struct finding {
	struct trial first;
	uint64_t *numbers; /* the when= of each, rising */
	size_t count;
};

enum sweep_end {
	SWEEP_FAILED,
	SWEEP_COMPLETE,
	SWEEP_CUT_SHORT, /* by --max */
	SWEEP_INTERRUPTED,
};

struct sweep {
	const char *rule;
	char diagnosis_rule[DIAGNOSIS_RULE_SIZE];
	char **command;
	uint64_t timeout_ns; /* 0 until the run without a fault has given a default */
	bool is_mpi;	     /* see is_watched_mpi_job() */
	uint64_t delay_ns;   /* the longest that the rule itself holds a run up */
	bool corrupts;
	uint64_t max;
	struct excuses excuses;

	const char *preload;
	char folder[PATH_MAX];
	uint64_t calls; /* in the run without a fault */
	bool all_end;	/* in that run, no matched process outlived the command */
	uint64_t runs;	/* in which the rule fired */
	struct finding *findings;
	size_t finding_count;
	enum sweep_end end;
	int interruption;
	char doubtful[PROGRAM_NAME_SIZE]; /* as in struct cause, of any run with a fault */
};

/* The rule, firing only at call @number; to free(). NULL, after saying so, without memory. */
char *sweep_rule_at(const struct sweep *sweep, uint64_t number);

/* Says why, if it ends as SWEEP_FAILED. */
void sweep_run(struct sweep *sweep);
uint64_t sweep_count(const struct sweep *sweep, enum outcome outcome);
void sweep_free(struct sweep *sweep);

#endif
