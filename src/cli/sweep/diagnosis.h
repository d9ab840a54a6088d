/* The verdict of `lfi why` on a run that hangs. */
#ifndef LFI_CLI_SWEEP_DIAGNOSIS_H
#define LFI_CLI_SWEEP_DIAGNOSIS_H

#include "cli/launch.h"
#include "output/verdict/verdict.h"
#include "rules/config_data.h"

#define DIAGNOSIS_RULE_NAME "lfi-sweep-hangs"
#define DIAGNOSIS_RULE_SIZE 4096

struct diagnosis {
	struct job job;
	struct job_verdict verdict;
};

/* Writes the rule that notes what a verdict needs, beside @swept. Empty if it cannot be spelled. */
void diagnosis_write_rule(char line[DIAGNOSIS_RULE_SIZE], const struct rule *swept);

/* Of the run of @launch, whose processes still run. NULL if memory ran out. */
struct diagnosis *diagnosis_make(const struct launch *launch);
void diagnosis_free(struct diagnosis *diagnosis);

#endif
