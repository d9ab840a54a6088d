/* The ages of outstanding operations, and the order in which people want to see them. */
#ifndef LFI_RESULTS_READER_WAITING_H
#define LFI_RESULTS_READER_WAITING_H

#include "results/reader/job.h"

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

/* Like operations of several processes. */
struct waiting_group {
	const struct process_pending *oldest;
	const struct process **processes; /* the caller gives room for one per item */
	size_t process_count;
	size_t count;
	bool has_many_peers;
};

/*
 * Takes from @items those that are like @group->oldest, so that 199 ranks in a barrier do not hide
 * the one that never got there.
 */
void waiting_take_alike(struct waiting_group *group, struct waiting *items, size_t count);

/* For job_finish(). */
void job_set_ages(struct job *job);

#endif
