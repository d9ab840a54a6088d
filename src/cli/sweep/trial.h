/* What became of one run of the command. */
#ifndef LFI_CLI_SWEEP_TRIAL_H
#define LFI_CLI_SWEEP_TRIAL_H

#include "cli/sweep/caller.h"
#include "cli/sweep/cause.h"

#define MAX_SITES 8

enum outcome {
	OUTCOME_CRASH,
	OUTCOME_HANG,
	OUTCOME_ERROR,
	OUTCOME_UNDELIVERED, /* it passed, but no process met the fault */
	OUTCOME_SURVIVED,
	OUTCOME_COUNT
};

/* Where the rule fired. Every process numbers its own calls, so a run may have several. */
struct site {
	char op[32];
	struct callers callers;
	int32_t rank; /* the lowest that fired here; -1 for none */
};

struct trial {
	struct ending ending;
	enum outcome outcome;
	struct cause cause;
	int status; /* of a clean error */
	bool fired;
	uint64_t calls; /* the most that the rule matched in one process */
	struct site sites[MAX_SITES];
	size_t site_count;
};

/* Fills in the rest of @trial from its ending, its cause and the results of its processes. */
void trial_judge(struct trial *trial, const struct job *job);
/* The same outcome, from faults at the same sites. */
bool trials_are_alike(const struct trial *a, const struct trial *b);

#endif
