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
	const char *object; /* the caller's program or library, without its folder; may be empty */
	const char *place;  /* for people: "residual (solver.c:88)", or "app+0x12a4" */
	bool is_of_library; /* the api is no op */
	bool is_background; /* in a progress thread of MPI */
};

struct process_thread {
	struct thread_chunk state;
	const char *wait_op;	      /* NULL if it has never waited */
	const struct call_site *site; /* of state.stack, or NULL; set by job_finish() */
	/* With state.retried.first_ns. */
	const char *retried_op;
	struct job_channel retried_channel;
	struct remote retried_peer;
	struct timeline_bucket *buckets; /* TIMELINE_BUCKETS */
	/* Set by job_finish(). */
	uint64_t wall_ns;
	uint64_t waiting_ns; /* with a blocking call that has not returned */
};

struct awaited_peer {
	struct job_channel channel;
	struct remote remote;
	uint64_t waiting_ns;
};

/* Of all threads. Until job_finish(), there is one for each stack, and it has no `site`. */
struct process_site {
	const struct call_site *site;
	struct job_stack *stack; /* one of those that lead there */
	uint64_t waiting_ns;
	uint64_t calls;
	uint64_t bytes;
	struct awaited_peer *awaited; /* longest first */
	size_t awaited_count;
};

struct process_profile {
	struct process_thread *threads; /* none without `profile` */
	size_t thread_count;
	struct process_site *sites; /* by compare_site_weights() */
	size_t site_count;
	bool has_site_counts;

	/* Set by job_finish(). The waiting is that of the thread that waited most. */
	uint64_t wall_ns;
	uint64_t waiting_ns;
	struct timeline_bucket *timeline; /* from the process's opened_ns on */
	size_t bucket_count;
	uint64_t bucket_ns;
	/* The site of each stack in file order, or NULL. */
	const struct call_site **stack_sites;
	size_t stack_count;
};

int compare_sites(const struct call_site *a, const struct call_site *b);
/* For sorting struct process_site: most waiting first, and then most bytes. */
int compare_site_weights(const void *left, const void *right);
/* False if memory ran out. Call site_merge_awaited() after the last. */
bool site_add(struct process_site *sum, const struct process_site *more);
void site_merge_awaited(struct process_site *site);
void profile_free(struct process_profile *profile);

#endif
