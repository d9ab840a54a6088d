/* What the results as a whole say went wrong. Every format shows the same warnings. */
#ifndef LFI_OUTPUT_WARNINGS_H
#define LFI_OUTPUT_WARNINGS_H

#include "output/warning_list.h"
#include "results/reader/job.h"

enum report_scope {
	SCOPE_JOB,
	SCOPE_PROCESS, /* one process of many: rules meant for the others are not its concern */
};

#define UNDELIVERED_HINT \
	"MPI libraries post spare buffers; tagged.recv selects only the tagged receives"

/* A message may end in hints, each after HINT_MARK. False, with none, if memory ran out. */
bool warnings_find(struct warnings *warnings, const struct job *job, enum report_scope scope);
void warnings_free(struct warnings *warnings);

bool rule_ever_matched(const struct job_rule *rule);

#endif
