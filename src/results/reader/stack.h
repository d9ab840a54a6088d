/* The stacks of a job. Addresses are their objects' own, so all ranks share each stack. */
#ifndef LFI_RESULTS_READER_STACK_H
#define LFI_RESULTS_READER_STACK_H

#include "results/reader/job.h"
#include "results/reader/libraries.h"

#define UNKNOWN_OP "other calls"

struct job_module {
	const char *path;
	enum module_kind kind;
	uint32_t build_id_size;
	uint8_t build_id[MAX_BUILD_ID];
};

struct stack_frame {
	const struct job_module *module;
	uint64_t address;
};

struct job_stack {
	const struct call_site *site;  /* NULL until stack_site() is asked */
	const struct named_call *call; /* NULL until stack_call() is asked */
	const char *op;
	size_t frame_count;
	struct stack_frame frames[]; /* innermost first */
};

/* Looks each stack up once. @process is one that had it. NULL if memory ran out. */
const struct call_site *stack_site(struct job *job, struct job_stack *stack,
				   const struct process *process);
/* Likewise, with its frames. */
const struct named_call *stack_call(struct job *job, struct job_stack *stack,
				    const struct process *process);

#endif
