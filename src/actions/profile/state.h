/* What `profile` keeps of a thread. */
#ifndef LFI_ACTIONS_PROFILE_STATE_H
#define LFI_ACTIONS_PROFILE_STATE_H

#include "actions/record/waits.h"
#include "actions/stacks.h"
#include "objects/object.h"
#include "results/layout_profile.h"

/* A post or a poll. */
struct sighting {
	uint64_t started_ns;
	struct object *object;
	uint64_t bytes, peer, tag;
};

enum gain {
	GAIN_NOTHING, /* an empty poll, a part of a probe, a wait that timed out */
	GAIN_REFUSED, /* a post that is to be retried */
	GAIN_POSTED,
	GAIN_FOUND, /* a poll that had something */
};

/* One thread's. It starts as zeros. */
struct waiter {
	struct sighting call; /* the one under way */
	struct thread_chunk *chunk;
	/* Until then, a call that gains something needs only waiter_pass(). 0 during a wait. */
	uint64_t quick_until_ns;
	struct timeline_bucket *bucket; /* until then */
	bool has_found; /* the latest gain was a poll's, and no wait has surely begun since */

	bool is_in_vain;	/* the latest call was */
	uint64_t gap_from_ns;	/* its end, if the time from there on is to be judged */
	uint64_t unsure_ns;	/* the time that is waiting if the polls go on, or find something */
	uint64_t slack_ns;	/* the computing that may yet pass for a hiccup of this wait */
	bool has_computed;	/* between polls, since one last found something */
	bool has_read_cpu;	/* in this call */
	enum mpi_call loop;	/* what it polls in, if the time between its polls leaves a doubt */
	uint32_t slow_gaps;	/* in one wait, that may be of a library's slow loop */
	uint32_t slow_run;	/* such gaps in a row, also of a slower loop */
	uint32_t middling_gaps; /* too long for a step, and taken for a loop's since it was checked
				 */
	uint64_t slow_loop_ns;	/* what such a run has shown that the loop may take */
	uint64_t loop_checked_ns;
	uint64_t cpu_ns, cpu_read_ns;
	int64_t sleeps; /* voluntary context switches, by then */

	uint64_t unsampled_ns,
		sample_ns;	   /* the waiting since the last sample, and until the next */
	struct stack_chunk *stack; /* of the last sample */
	uint64_t unblamed_ns;	   /* sampled, in a wait that has not ended */
	uintptr_t blocker;	   /* stands for the stack of the last blocking call */
	bool has_slept;		   /* in that call */

	/* See spans.h. */
	struct kept_wait span;
	uint64_t span_began_ns;	     /* the first of its wait */
	uint64_t span_progressed_ns; /* the thread's last progress before it */
	bool span_lacks_stack;	     /* since it was too short */
};

#endif
