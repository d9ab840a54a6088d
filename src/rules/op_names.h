/* The names that select ops: families, groups and functions. */
#ifndef LFI_RULES_OP_NAMES_H
#define LFI_RULES_OP_NAMES_H

#include "base/suggest.h"
#include "ops/ops.h"

#define OP_MAX_GROUPS 3

struct op_groups {
	size_t count;
	char names[OP_MAX_GROUPS][32];
};

/* The names other than `*`, its family and its own that select @op, narrowest first. */
struct op_groups op_groups(enum op op);

/* Empty for an unknown name. */
struct op_mask ops_named(struct span name);

void suggest_op_names(struct suggestion *suggestion);

#endif
