/* A transmit that a link keeps. All of this is guarded by LOCK_LINK. */
#ifndef LFI_ACTIONS_LINK_TRANSMIT_H
#define LFI_ACTIONS_LINK_TRANSMIT_H

#include "actions/action.h"
#include "objects/copy.h"
#include "pending/following.h"
#include "pending/queue.h"
#include "results/layout_link.h"

/* What one rule emulates. */
struct link {
	struct link *next;
	struct live_rule *rule;
	struct link_chunk *chunk;
	uint64_t free_ns; /* when it will have sent all that it has */
	uint64_t last_posted_ns;
	uint64_t draws;
	uint64_t rate; /* by which free_ns was reckoned */
	bool is_down;
	bool has_changed;
};

/* A transmit's way over one link. */
struct hop {
	struct link *link;
	uint64_t sending_ns; /* its size over the rate */
	uint64_t asked_ns;   /* the latency */
	uint64_t drawn_ns;   /* with jitter */
	bool follows_on;     /* it began as the one before it ended */
};

/* A transmit is on one list of each kind. */
enum list_kind {
	BY_STAGE, /* all that are kept, flying or returning */
	BY_LANE,
	LIST_KIND_COUNT
};

struct transmit_list {
	struct transmit *first, *last;
};

/* The kept transmits from one endpoint to one peer, in the order in which they must be posted. */
struct lane {
	struct lane *next, **link; /* among all */
	struct lane *next_in_bucket;
	const struct endpoint_state *endpoint;
	uint64_t peer;
	struct transmit_list transmits;
	uint32_t unfinished; /* those whose completions the program has yet to get */
	uint64_t stalled_ns; /* when the provider last answered -FI_EAGAIN */
};

struct transmit {
	struct fi_context2 context; /* first: its address stands for the transmit */
	struct {
		struct transmit *next, *previous;
	} on[LIST_KIND_COUNT];
	struct lane *lane; /* while it is kept */

	struct post post;
	void *vectors;
	struct copy copy;
	struct object *object;
	struct destination to;
	struct pending_op *pending; /* while it is kept, unless it has been completed */
	uint64_t bytes, tag, peer;
	void *own_context; /* the program's */
	enum op op;	   /* likewise */
	uint32_t hooks;
	int64_t (*through_hooks)(const struct call *call, enum op op, struct object *object,
				 union arguments *arguments);

	struct hop hops[MAX_LINKS];
	uint8_t hop_count; /* 0 if it only keeps its place in the lane */
	uint64_t kept_ns;
	uint64_t due_ns; /* NEVER while a link is down. Once posted, when its answer is back. */
	bool was_down;
	bool may_reorder;
	bool is_round_trip;
	bool is_eager;	  /* lfi has completed it */
	bool is_accepted; /* the program takes it for sent: it is eager, or an inject */
	bool is_last;	  /* it is accepted, and a close or the exit waits for it */
	bool is_orphan;	  /* lfi has stopped waiting for its end */
	bool is_flying; /* the provider has it, and lfi waits for its end; any thread may clear this
			 */
};

static inline struct counter_state *transmit_counter(const struct transmit *transmit)
{
	return counter_for(transmit->to.endpoint, transmit->to.flags);
}

static inline bool transmit_is_in_memory(const struct transmit *transmit)
{
	const char *provider = transmit->object->channel->provider;

	return !strcmp(provider, "shm") || !strcmp(provider, "sm2") || !strcmp(provider, "lnx");
}

/* What through_hooks() needs to make a call for @transmit. */
static inline struct call transmit_call(const struct transmit *transmit)
{
	return (struct call){ .op = transmit->op,
			      .object = transmit->object,
			      .hooks = transmit->hooks,
			      .through_hooks = transmit->through_hooks };
}

/* The statement may take @each off the list. */
#define for_each_transmit(each, list, kind)                        \
	for (struct transmit *each = (list)->first, *next_ = NULL; \
	     (each) && (next_ = (each)->on[kind].next, true); (each) = next_)

#endif
