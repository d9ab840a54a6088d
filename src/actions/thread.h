/* What each thread owns, so that counting needs no atomic operation and no lock. */
#ifndef LFI_ACTIONS_THREAD_H
#define LFI_ACTIONS_THREAD_H

#include "actions/log.h"
#include "actions/record.h"
#include "actions/stopwatch.h"

#define MAX_CHANNELS 256

struct frame;

struct thread {
	/* Set while a shim runs: what is called meanwhile comes from a provider or a hook. */
	bool inside;
	struct frame *hooked_frame; /* of the call that is passing through consumers */
	int32_t tid;
	uint64_t random; /* state of the generator for jitter */
	struct thread *next;
	bool in_use;
	struct stopwatch stopwatch;
	struct record_runs record_runs;
	struct log_runs runs;
	uint8_t tickets[MAX_RULES]; /* enum ticket, for each rule of the call in progress */
	/* By channel * OP_COUNT + op; NULL until the first call. Untouched pages cost nothing. */
	struct counts_chunk *counts[];
};

/* A thread with no state yet points to thread_unknown, which looks busy to the fast shims. */
extern THREAD_LOCAL struct thread *this_thread;
extern struct thread thread_unknown;

static inline void call_note_start(struct call *call)
{
	if (!call->started_ns)
		call->started_ns = stopwatch_read(&call->thread->stopwatch);
}

static inline void call_observe(struct call *call, uint32_t observations)
{
	call->observations |= observations;
	if (observations & OBSERVE_RECORD)
		call_note_start(call);
}

void threads_init(void);

/* Gives the calling thread a state, if possible that of an ended one. NULL without memory. */
struct thread *thread_adopt(void);

void threads_flush_logs(void);
void threads_leave_parent(void);

#endif
