/*
 * Waits, where no `profile` judges them: runs of calls in vain, and blocking calls. What the
 * thread does between two calls of a run is not looked at.
 */
#ifndef LFI_ACTIONS_RECORD_POLLS_H
#define LFI_ACTIONS_RECORD_POLLS_H

#include "actions/record/waits.h"
#include "ops/call.h"

/* One thread's. `calls` is 0 unless the latest call was in vain, also under `profile`. */
struct poll_run {
	uint64_t calls;
	uint64_t first_ns, last_ns;
	int32_t tid;
	enum op op;
	bool is_kept;
	bool is_blocked;
	struct kept_wait wait;
};

void polls_note_blocking(struct poll_run *run, const struct call *call);
/* For a call that has returned. */
void polls_note(struct poll_run *run, const struct call *call, bool was_in_vain);

#endif
