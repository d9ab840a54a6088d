/* Keeps the program's stacks in the result file, each once, as addresses that the command names. */
#ifndef LFI_ACTIONS_STACKS_H
#define LFI_ACTIONS_STACKS_H

#include "ops/ops.h"
#include "results/layout_profile.h"
#include "results/layout_track.h"

/* Loads the unwinder, which allocates. None of lfi's locks may be held, here or below. */
void stacks_prepare(void);

/* The stack of the calling thread, which is in a call of @op. NULL without memory. */
struct stack_chunk *stacks_here(enum op op);

/* One of a single frame, for a call that is over. It needs no unwinder, and does not allocate. */
struct stack_chunk *stacks_at(enum op op, const void *caller);

/* Prints the innermost frames of the calling thread, or else @caller, after @lead. */
void stacks_say(const char *lead, const void *caller);

enum mpi_call {
	MPI_CALL_NONE,
	MPI_CALL_PROMPT,   /* it may poll, and still returns at once */
	MPI_CALL_BLOCKING, /* it returns only when its work is done */
};

/* The outermost one that the calling thread is in. */
enum mpi_call stacks_mpi_call(void);

/* The chunk for @stack and the peer of @post. NULL if there is no room. */
struct awaited_chunk *stacks_awaited(const struct stack_chunk *stack,
				     const struct pending_slot *post);

#endif
