/* What each thread owns, so that counting needs no atomic operation and no lock. */
#ifndef LFI_ACTIONS_THREAD_H
#define LFI_ACTIONS_THREAD_H

#include "actions/log.h"
#include "actions/record.h"
#include "actions/stopwatch.h"

#define MAX_CHANNELS 256

struct frame;

struct thread {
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

#define OUTSIDE UINT64_MAX
#define INSIDE 0

/* What a shim needs first. One struct, since each thread variable costs a load to find. */
struct here {
	/*
	 * OUTSIDE, unless a shim runs: what is called meanwhile comes from a provider or a hook.
	 * The counting shim keeps the call's size here, which spares it a saved register.
	 */
	uint64_t mark;
	struct counts_chunk **counts; /* the thread's; all NULL until it has a state */
	struct frame *frame;	      /* of the call in progress, if the general shim took it */
	struct thread *thread;	      /* NULL until it has a state */
	const void *open_batch;	      /* the endpoint, if the thread's last post kept its FI_MORE */
};

extern THREAD_LOCAL struct here here;

/*
 * The same variable, for a fast shim to use once the provider has returned. Under one name, the
 * compiler keeps its address in a saved register, which costs more than finding it again.
 */
extern THREAD_LOCAL struct here here_afterwards;

static ALWAYS_INLINE bool is_inside_a_shim(void)
{
	return here.mark != OUTSIDE;
}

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
