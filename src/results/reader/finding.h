/* What `validate` found in a process. Strings are the job's. */
#ifndef LFI_RESULTS_READER_FINDING_H
#define LFI_RESULTS_READER_FINDING_H

#include "results/layout_finding.h"
#include "results/reader/profile.h"

#define MAX_NAMED_FRAMES 16

/* A call of libfabric. The job owns it. */
struct named_call {
	const char *op; /* NULL if it is not known */
	const struct call_site *site;
	size_t frame_count;
	struct call_site frames[MAX_NAMED_FRAMES]; /* innermost first; they have no `api` */
};

/* After job_finish(), there is one for each check and site, and they are sorted so. */
struct process_finding {
	const char *check;
	const char *message;
	const char *manual;
	struct finding_chunk first;
	/* Set by job_finish(). A call that the file does not have is NULL. */
	uint64_t count;
	const struct named_call *call;
	const struct named_call *other;
};

#endif
