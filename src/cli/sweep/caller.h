/* Finds the function that made a call, in the stack that the library noted. */
#ifndef LFI_CLI_SWEEP_CALLER_H
#define LFI_CLI_SWEEP_CALLER_H

#include <limits.h>

#include "results/reader/job.h"

#define FUNCTION_NAME_SIZE 512

struct caller {
	char object[PATH_MAX];
	uint64_t address;
	char function[FUNCTION_NAME_SIZE]; /* empty if the object has no symbol for it */
	char source[PATH_MAX];		   /* FILE:LINE, or empty */
	bool is_libfabric;
};

/* NULL if there is none. One place gives one pointer, which lasts until callers_forget(). */
const struct caller *caller_of(const struct origin *origin);
void callers_forget(void);

#endif
