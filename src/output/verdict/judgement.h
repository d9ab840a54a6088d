/* A verdict, as the file of each kind fills it in. */
#ifndef LFI_OUTPUT_VERDICT_JUDGEMENT_H
#define LFI_OUTPUT_VERDICT_JUDGEMENT_H

#include "results/reader/job.h"

enum verdict_kind {
	WHY_NONE,
	WHY_NO_PROVIDER,
	WHY_FAILURE,
	WHY_COUNT
};

struct job_verdict {
	enum verdict_kind kind;
	char summary[1024];		 /* it quotes bytes from the files */
	const struct process **culprits; /* in the job's order, with room for all its processes */
	size_t culprit_count;

	/* WHY_NO_PROVIDER */
	const struct process *asker; /* the culprit whose call is shown */
	const struct replay *replay; /* NULL unless `lfi why` has set it */
};

#endif
