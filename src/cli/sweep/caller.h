/* Finds the functions that made a call, in the stack that the library noted. */
#ifndef LFI_CLI_SWEEP_CALLER_H
#define LFI_CLI_SWEEP_CALLER_H

#include "cli/symbols/symbols.h"
#include "results/reader/job.h"

#define MAX_CALLERS 12

/* Its strings last as long as the process. */
struct caller {
	struct source_frame source;
	const char *object;
	uint64_t address; /* in the call instruction */
	bool has_changed; /* the object, since the run */
};

/* From the first function outside libfabric and its headers, up to main(). */
struct callers {
	struct caller list[MAX_CALLERS];
	size_t count;
};

void callers_find(struct callers *callers, const struct process *process,
		  const struct origin *origin);
/* The same place, reached through the same functions. */
bool callers_are_alike(const struct callers *a, const struct callers *b);

#endif
