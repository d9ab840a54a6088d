/* What lfi keeps of the posts, endpoints, CQs and counters of a domain whose posts it follows. */
#ifndef LFI_PENDING_STATE_H
#define LFI_PENDING_STATE_H

#include "objects/object.h"
#include "ops/call.h"

enum direction {
	DIRECTION_TRANSMIT,
	DIRECTION_RECEIVE,
	DIRECTION_COUNT,
	DIRECTION_UNKNOWN = DIRECTION_COUNT
};

#define ANY_PEER FI_ADDR_UNSPEC

/*
 * Most contexts are unique, and one lookup finds them. A post whose context and CQ are already in
 * use is a twin. Twins are hashed by their kind too, so that a completion never has to walk past
 * a thousand standing receives that cannot be its own.
 */
enum chain {
	CHAIN_FIRST,
	CHAIN_TRANSMITS,
	CHAIN_UNTAGGED,
	CHAIN_TAGGED,
	CHAIN_BY_TAG, /* tagged receives that have the table's by_tag_ignore */
	CHAIN_COUNT
};

enum pending_stage {
	STAGE_POSTED,	 /* the provider has it */
	STAGE_STUCK,	 /* a rule has withheld it, and only fi_cancel() ends it */
	STAGE_KEPT,	 /* a link has it, and will post it */
	STAGE_COMPLETED, /* lfi holds its last completion */
};

/* One post, from the call until the program has its completion. */
struct pending_op {
	struct pending_op *next, *previous; /* in its bucket, oldest first, while it is posted */
	struct pending_op *sibling, **link; /* on its endpoint, newest first */
	/* Among its CQ's transmits, newest first. The link is NULL if it is not one of them.
	 */
	struct pending_op *older_transmit, **transmit_link;
	uint64_t hash;
	uint64_t sequence; /* the order of posting; 0 once it is retired */
	struct endpoint_state *endpoint;
	struct cq_state *cq; /* NULL for a shared receive context, whose posts complete anywhere */
	void *context;
	uint64_t flags; /* as its completion has them, and a receive's SPARED_FLAGS */
	uint64_t tag, ignore;
	uint64_t bytes;
	uint64_t peer;	   /* an fi_addr_t, or the address of a connected endpoint; completions keep
			      their order for each */
	uint64_t numbered; /* as in struct call */
	uint8_t op;	   /* enum op */
	uint8_t stage;	   /* enum pending_stage */
	uint8_t chain;	   /* enum chain */
	union {
		struct {
			bool has_checksum;
			bool has_fault;
			bool is_watched;
		};
		uint16_t needs_more; /* either of the first two, in one test */
	};
	struct completion_fault fault; /* with has_fault */

	/* With is_watched: these belong to the table's watcher. */
	uint32_t generation;
	uint64_t posted_ns;
	struct latencies_chunk *latencies;
	struct pending_slot *slot;

	/* These belong to `validate`, and hold if checked_sequence is the sequence. */
	uint64_t checked_sequence;
	const void *caller;
	const void *descs[3];
	struct checksum *checksum; /* with has_checksum */
};

struct bucket {
	struct pending_op *first, *last;
};

/* A domain's pending ops. */
struct pending_table {
	const void *holder; /* the thread that has the lock, which also guards the CQs */
	struct bucket *buckets;
	uint32_t bucket_bits;
	uint32_t capacity; /* in records */
	uint64_t sequence;
	struct pending_op *spare;
	uint32_t twin_count, twins[CHAIN_COUNT]; /* in all, and in each chain */
	uint64_t by_tag_ignore;
	bool has_shared_receives;
	bool is_locked_for_fork;
	struct pending_block *blocks;
	struct cq_state *cqs;
	struct pending_table *next;
};

/* FI_READ, FI_WRITE, FI_RECV and FI_SEND are neighbouring bits, each with its own counter. */
#define COUNTER_FLAGS (FI_READ | FI_WRITE | FI_RECV | FI_SEND)
#define COUNTER_INDEX(flags) (__builtin_ctzll((flags)&COUNTER_FLAGS) - __builtin_ctzll(FI_READ))

/* Anything that takes posts. */
struct endpoint_state {
	struct pending_table *table;
	struct object *object;
	struct endpoint_state *root; /* itself; for an alias, the endpoint that has the bindings */
	struct pending_op *ops;
	/* Noted as they are set, since most providers cannot be asked. */
	uint64_t op_flags[DIRECTION_COUNT];
	struct cq_state *cqs[DIRECTION_COUNT];
	bool selective[DIRECTION_COUNT];
	bool is_shared;
	bool is_connected;
	bool has_sources; /* FI_SOURCE */
	bool has_counters;
	bool has_receive_rules; /* that may alter a completion */
	uint32_t stuck_count, held_count;
	struct counter_state *counters[4];

	/* These belong to the table's watcher. */
	struct pending_slot *last_probe;
	uint32_t probe_generation;
};

/* A completion that the program has not been given yet. */
struct held {
	struct held *next, *previous;
	struct fi_cq_tagged_entry entry;
	fi_addr_t source;
	int32_t error;
	enum direction direction;
	uint64_t peer;
	uint64_t seen_ns, due_ns;
	uint64_t hold_ns;
	void (*note_hold)(struct live_rule *rule, uint64_t ns);
	struct live_rule *held_by;
	struct endpoint_state *endpoint; /* NULL if its post is not known */
	struct pending_op *op;		 /* if it is that op's last */
	/* For one that lfi made up: an earlier post that it waits for, and that post's sequence. */
	const struct pending_op *waits_for;
	uint64_t waits_for_sequence;
	bool is_waiting; /* since seen_ns, when a read first looked at it */
};

struct held_list {
	struct held *first, *last;
};

enum signal_support {
	SIGNAL_UNTRIED,
	SIGNAL_WORKS,
	SIGNAL_FAILS, /* as on cxi */
};

struct cq_state {
	struct cq_state *next; /* of the same domain */
	struct pending_table *table;
	struct object *object;
	size_t entry_size;
	bool can_wait;
	bool waits_by_yielding; /* libfabric 1.17 then ignores the timeout, so lfi polls */
	bool is_followed;	/* some pending op may complete here */
	bool may_be_altered;	/* a rule may alter what arrives here */
	bool is_altered;	/* a rule has; until then each read is the program's own */
	bool is_fetched_aside;	/* by a counter's reader, or for a link */
	bool has_own_posts;	/* lfi has posted here with contexts of its own */
	bool wants_sources;	/* as the program's last read did */
	bool signalled;		/* by the program, and not by lfi */
	enum signal_support signal_support;
	const void *poller; /* the thread that fi_trywait() has let sleep on the descriptor */
	uint32_t sleepers;  /* threads in a blocking read that only a signal will end in time */
	uint32_t early_sleepers; /* of those: they began before is_altered, so may sleep for ever */
	uint32_t fetchers;	 /* threads that read the provider, with is_fetched_aside */
	int32_t injected_error;	 /* of the last error entry, if lfi made it */
	uint32_t held_count;
	struct held_list ready;	  /* by due time */
	struct held_list made_up; /* waiting for the real completions of earlier posts */
	struct held *spare;
	struct pending_op *transmits; /* the posted ones that a made-up completion waits for */
};

struct counter_state {
	struct pending_table *table;
	struct object *object;
	bool may_be_altered;   /* a rule may fail a post that it counts */
	bool is_altered;       /* a rule has; until then each call is the program's own */
	bool has_unseen_error; /* of lfi's making */
	uint32_t sleepers;     /* threads that began to wait before that */
	uint32_t due_to_fail;  /* pending receives that will be made to fail */
	int64_t hidden;	       /* successes that the provider counted, less those that lfi did */
	uint64_t last_value;   /* the provider's, when failures were last looked for */
	bool is_linked;	       /* a link has hidden a success that may not be counted yet */
	uint32_t in_transit;   /* how many of those it will show later */
	uint64_t shown;	       /* with is_linked: the value is at least this */
	uint64_t own_errors;   /* those that the provider would not add */

	/* With is_watched: the rest belong to the table's watcher. */
	bool is_watched;
	uint64_t kinds; /* COUNTER_FLAGS */
	uint32_t generation;
	struct counter_chunk *chunk;
};

static inline bool is_receive(uint64_t completion_flags)
{
	return completion_flags & FI_RECV;
}

/* ANY_PEER also on a connected endpoint. */
static inline uint64_t pending_fi_addr(const struct pending_op *op)
{
	return op->endpoint->is_connected ? ANY_PEER : op->peer;
}

/* The counter that counts a post with these completion flags, or NULL. */
static inline struct counter_state *counter_for(const struct endpoint_state *endpoint,
						uint64_t flags)
{
	return flags & COUNTER_FLAGS ? endpoint->counters[COUNTER_INDEX(flags)] : NULL;
}

#endif
