/* What `track` and `count by=peer` say of a process: what it waits for, and whom it talks to. */
#ifndef LFI_RESULTS_READER_TRAFFIC_H
#define LFI_RESULTS_READER_TRAFFIC_H

#include "results/layout_track.h"
#include "results/reader/job.h"

#define NO_FI_ADDR UINT64_MAX

/* The other end of a call. */
struct remote {
	uint64_t fi_addr;	       /* NO_FI_ADDR for any, or on a connected endpoint */
	const char *address;	       /* NULL if it is not known */
	const struct process *process; /* set by job_finish(), if just one can have the address */
};

struct process_pending {
	const char *op;
	struct job_channel channel;
	struct remote peer;
	uint32_t flags; /* enum pending_flag */
	int32_t tid;
	uint64_t tag;
	uint64_t ignore;
	uint64_t bytes;
	uint64_t context;
	uint64_t posted_ns;
	uint64_t age_ns;   /* set by job_finish() */
	bool age_at_least; /* its process died, some time after it was last seen alive */
};

struct process_latency {
	const char *op;
	struct job_channel channel;
	struct times times; /* without a total, so without a mean */
};

struct process_peer {
	struct job_channel channel;
	struct remote remote;
	uint64_t calls;
	uint64_t bytes;
};

/* An address of one of the process's endpoints. */
struct process_name {
	const char *provider;
	const char *address;
};

/* -1 if it is not known. */
static inline int32_t remote_rank(const struct remote *remote)
{
	return remote->process ? remote->process->rank : -1;
}

/* A multi-receive buffer stays posted for as long as it has room: its age means nothing. */
static inline bool pending_is_idle(const struct process_pending *pending)
{
	return pending->flags & PENDING_MULTI_RECV;
}

/* For job_finish(): sets every age, and finds the process behind every address. */
void job_set_ages(struct job *job);
void job_join_peers(struct job *job);

/* Like operations of one process. */
struct waiting {
	const struct process *process;
	const struct process_pending *oldest;
	size_t count;
};

struct waiting_list {
	struct waiting *items; /* for heap_free() */
	size_t count;
	size_t idle_count;    /* of the operations that were left out */
	uint64_t unsignalled; /* posts that could never be listed, whether done or not */
};

/*
 * What a finished job waits for, oldest first. Unless @all, idle buffers are left out, operations
 * that differ only in age and context are one item, and receives that would take any message come
 * after the rest: libraries post those at start, and keep them. False if memory ran out.
 */
bool job_list_waiting(const struct job *job, bool all, struct waiting_list *list);

#endif
