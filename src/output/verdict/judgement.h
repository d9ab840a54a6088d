/* A verdict, as the file of each kind fills it in. */
#ifndef LFI_OUTPUT_VERDICT_JUDGEMENT_H
#define LFI_OUTPUT_VERDICT_JUDGEMENT_H

#include "output/verdict/waits.h"

#define SUMMARY_SIZE 1024

enum verdict_kind {
	WHY_NONE,
	WHY_NO_PROVIDER,
	WHY_FAILURE,
	WHY_DEADLOCK,
	WHY_STALLED,
	WHY_DIED,
	WHY_MISMATCH,
	WHY_UNKNOWN,
	WHY_COUNT
};

struct job_verdict {
	enum verdict_kind kind;
	char summary[SUMMARY_SIZE];	 /* it quotes bytes from the files */
	const struct process **culprits; /* in the job's order, with room for all its processes */
	size_t culprit_count;
	struct waits waits;
	bool hangs;	  /* also where a failure explains that */
	bool is_injected; /* a rule's fault may be the cause of the hang */

	/* WHY_NO_PROVIDER */
	const struct process *asker; /* the culprit whose call is shown */
	const struct replay *replay; /* NULL unless `lfi why` has set it */
};

#endif
