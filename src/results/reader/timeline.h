/* Merges the records of many rings by the time at which each call started. */
#ifndef LFI_RESULTS_READER_TIMELINE_H
#define LFI_RESULTS_READER_TIMELINE_H

#include "results/reader/recording.h"

struct timeline_entry {
	const struct process *process;
	const struct event_shape *shape;
	uint64_t number;    /* of its record */
	struct event event; /* its op is RECORD_COMPLETION for a completion */
};

/* Start from a zeroed one. */
struct timeline {
	bool follows; /* a running process will be added again, so its unfinished records can wait
		       */
	bool out_of_memory;

	struct timeline_run *heap;
	size_t run_count;
	uint64_t runs_made;
	size_t loaded_bytes;
};

/*
 * Adds the records that @recording has gained since it was last added, and counts those that are
 * lost. It must stay where it is while the timeline has entries.
 */
void timeline_add(struct timeline *timeline, struct recording *recording);
/* Takes out the earliest entry. False if there is none. */
bool timeline_next(struct timeline *timeline, struct timeline_entry *entry);
void timeline_free(struct timeline *timeline);

#endif
