/* What the rules of a run let it show. Files keep no selectors, so this is inferred. */
#ifndef LFI_CLI_DIFF_SELECTION_H
#define LFI_CLI_DIFF_SELECTION_H

#include "cli/diff/comparison.h"

/* Whether a call of @op, had there been one, would have been counted. NULL is any op. */
bool job_would_count(const struct job *job, const struct op_info *op);

#endif
