/* The ring of one result file. The file is untrusted, and may be being written. */
#ifndef LFI_RESULTS_READER_RECORDING_H
#define LFI_RESULTS_READER_RECORDING_H

#include <stdio.h>

#include "results/event.h"
#include "results/layout_record.h"
#include "results/reader/job.h"

/* The most that recording_read() takes at once. */
#define RECORDING_BLOCK 256

/* Each record before `next` is in one of the three counts. */
struct ring_progress {
	uint64_t next;
	uint64_t whole;
	uint64_t overwritten;
	uint64_t unfinished;
	unsigned int waits; /* how often record `next` was found unfinished */
};

struct recording {
	FILE *stream;
	struct job job; /* owns `process` */
	struct process *process;
	const char *failure; /* why it could be read no further; else NULL */

	uint64_t walked; /* where the first chunk starts that was not seen yet */
	struct file_shape **shapes;
	size_t shape_count;
	uint64_t ring_offset; /* 0 if there is no ring */
	struct ring_chunk ring;
	uint64_t waits_offset; /* likewise, of the ring of waits */
	struct ring_chunk wait_ring;

	struct ring_progress progress;
};

enum record_state {
	RECORD_WHOLE,
	RECORD_OVERWRITTEN,
	RECORD_UNFINISHED,
};

struct record_block {
	struct record records[RECORDING_BLOCK];
	uint8_t states[RECORDING_BLOCK]; /* enum record_state */
};

/* These two return NULL, or why the file is of no use; then there is nothing to close. */
const char *recording_open_file(struct recording *recording, const char *path);
/* @bytes must last until the recording is closed. */
const char *recording_open_memory(struct recording *recording, const void *bytes, size_t length);
void recording_close(struct recording *recording);

/* Catches up with the process's state, its ring's head and new shapes. False on failure. */
bool recording_refresh(struct recording *recording);
/* Reads @count records from number @first on. False on failure. */
bool recording_read(struct recording *recording, uint64_t first, size_t count,
		    struct record_block *block);
/*
 * Adds the whole waits to *@waits, which is for heap_free(), in the order in which they began.
 * Sets *@is_cut if earlier ones were overwritten. False on failure.
 */
bool recording_read_waits(struct recording *recording, struct wait_record **waits, size_t *count,
			  bool *is_cut);
/* Never NULL. Its name and labels are printable ASCII without spaces. */
const struct event_shape *recording_shape(const struct recording *recording, uint16_t op);

#endif
