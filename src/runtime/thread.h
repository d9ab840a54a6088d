/* What each thread owns, so that counting needs no atomic operation and no lock. */
#ifndef LFI_RUNTIME_THREAD_H
#define LFI_RUNTIME_THREAD_H

#include <stddef.h>

#include "runtime/stopwatch.h"

#define MAX_CHANNELS 256
#define MAX_OPS 192
#define THREAD_AREA_BYTES 32768

struct call;
struct counts_chunk;
struct pending_slot;

/* Pages that are never touched cost nothing. */
struct thread {
	int32_t tid;
	uint64_t random; /* state of the generator for jitter */
	struct thread *next;
	bool in_use;
	struct stopwatch stopwatch;
	/* The slot of the post whose completion it has just got: from `track`, for `profile`. */
	const struct pending_slot *completed;
	_Alignas(16) char areas[THREAD_AREA_BYTES];
	/* By channel * OP_COUNT + op; NULL until the first call. */
	struct counts_chunk *counts[MAX_CHANNELS * MAX_OPS];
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
	struct thread *thread;	      /* NULL until it has a state */
	const struct call *hooked; /* the call whose hook is running; `next` has no room for it */
	const void *open_batch;	   /* the endpoint, if the thread's last post kept its FI_MORE */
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

/* A part of every thread's state that one module owns. It starts as zeros. */
struct thread_area {
	size_t size;
	/* If not NULL, it runs when a thread ends, and for every thread at exit. */
	void (*flush)(void *area);
	size_t offset;
	struct thread_area *next;
};

/* Once for each area, at start, before it is used. None may be over an eighth of the room. */
void thread_area_add(struct thread_area *area);

static ALWAYS_INLINE void *thread_area_of(struct thread *thread, const struct thread_area *area)
{
	return thread->areas + area->offset;
}

void threads_init(void);

/* Gives the calling thread a state, if possible that of an ended one. NULL without memory. */
struct thread *thread_adopt(void);

void threads_flush(void);

#endif
