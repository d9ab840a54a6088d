/* The `record` action: calls go to a ring in the result file. */
#ifndef LFI_ACTIONS_RECORD_H
#define LFI_ACTIONS_RECORD_H

#include "actions/call.h"
#include "results/layout_record.h"

#define RECORD_RUN_COUNT 8

/* A thread's latest records, if they are of calls that a program repeats while it waits. */
struct record_runs {
	uint32_t count;
	struct record_run {
		struct record *record;
		uint64_t stamp;
	} runs[RECORD_RUN_COUNT];
};

/* Puts a ring of about @bytes into the result file, or a smaller one. It needs the spare stack. */
void record_open(uint64_t bytes);

/* Says what the numbers of ops mean, for records and pending operations. */
void record_publish_shapes(void);

/* Records a finished call. @entry_size is that of the queue's entries, if it read one. */
void record_call(const struct call *call, size_t entry_size);

/* The same, but quicker, for a post that succeeded and is no probe. */
void record_post(const struct call *call);

#endif
