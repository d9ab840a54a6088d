/* Where a process waited, and what its threads were doing last. Strings are the job's. */
#ifndef LFI_RESULTS_READER_PROFILE_H
#define LFI_RESULTS_READER_PROFILE_H

#include <stdbool.h>
#include <stddef.h>

#include "results/layout_profile.h"
#include "results/reader/remote.h"

/* A call of a communication library. The job owns it, and equal ones are one pointer. */
struct call_site {
	const char *api;      /* "MPI_Allreduce"; the op if the program calls libfabric itself */
	const char *function; /* its caller; NULL if it is not known */
	const char *source;   /* "solver.c:88"; NULL if it is not known */
	const char *object;   /* the caller's program or library, without its folder */
	const char *place;    /* for people: "residual (solver.c:88)", or "app+0x12a4" */
};

struct process_thread {
	struct thread_chunk state;
	const char *wait_op;	      /* NULL if it has never waited */
	const struct call_site *site; /* of state.stack, or NULL; set by job_finish() */
	/* With state.retried.first_ns. */
	const char *retried_op;
	struct job_channel retried_channel;
	struct remote retried_peer;
};

struct process_profile {
	struct process_thread *threads; /* none without `profile` */
	size_t thread_count;
};

#endif
