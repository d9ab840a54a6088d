/* Changes a rule in running processes, by writing to its chunk in their result files. */
#ifndef LFI_CLI_STEER_H
#define LFI_CLI_STEER_H

#include "results/layout.h"
#include "results/reader/job.h"

struct steering {
	const char *done;     /* "armed" */
	const char *not_done; /* what an unfit rule "cannot be" */
	const void *wish;
	bool is_all_or_none; /* if the rule is unfit in one process, none is changed */
	/* NULL if it is fit. The text may change at the next call. */
	const char *(*why_unfit)(const struct steering *steering, const struct process_rule *share);
	void (*store)(const struct steering *steering, struct rule_chunk *chunk);
};

/* Says what became of the rule @name, and returns the exit status. @folder may be NULL. */
int steer(const struct steering *steering, const char *name, const char *folder);

#define STEERING_HELP                                                                       \
	"It reaches the processes on this host whose result files are in DIR: by default\n" \
	"the folder of the latest `lfi run`, else the default folder.\n"                    \
	"\n"

#endif
