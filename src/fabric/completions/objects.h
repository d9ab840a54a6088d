/* What object.completions points to, for an endpoint, a queue and a counter. */
#ifndef LFI_FABRIC_COMPLETIONS_OBJECTS_H
#define LFI_FABRIC_COMPLETIONS_OBJECTS_H

#include "fabric/completions/completions.h"
#include "fabric/completions/ledger.h"
#include "fabric/completions/tracking.h"

enum direction {
	DIRECTION_TRANSMIT,
	DIRECTION_RECEIVE,
	DIRECTION_COUNT
};

/* FI_READ, FI_WRITE, FI_RECV and FI_SEND are neighbouring bits, each with its own counter. */
#define COUNTER_FLAGS (FI_READ | FI_WRITE | FI_RECV | FI_SEND)
#define COUNTER_INDEX(flags) (__builtin_ctzll((flags)&COUNTER_FLAGS) - __builtin_ctzll(FI_READ))
#define COUNTERS_PER_POSTER 4

/* Anything that takes posts. */
struct poster {
	struct ledger *ledger;
	struct poster *root; /* itself; for an alias, the endpoint that has the bindings */
	/* Noted as they are set, since most providers cannot be asked. */
	uint64_t op_flags[DIRECTION_COUNT];
	struct queue *queues[DIRECTION_COUNT];
	bool selective[DIRECTION_COUNT];
	bool is_shared;
	bool has_sources; /* FI_SOURCE */
	struct entry *parked_probe;
	struct counter *counters[COUNTERS_PER_POSTER];
};

/* A completion that the program has not been given yet. */
struct held {
	struct held *next;
	struct fi_cq_tagged_entry entry;
	fi_addr_t source;
	int32_t error;
	uint64_t seen_ns, hold_ns;
	struct live_rule *held_by;
	const struct poster *poster; /* NULL if its post is not known */
	/* For a completion that lfi made up: its post, and how many real transmits went before. */
	uint64_t sequence, transmits_before;
};

struct held_list {
	struct held *first, *last;
};

#define MAX_HELD 65536

enum signal_support {
	SIGNAL_UNTRIED,
	SIGNAL_WORKS,
	SIGNAL_FAILS, /* as on cxi */
};

struct queue {
	struct queue *next; /* of the same domain */
	struct ledger *ledger;
	struct object *object;
	size_t entry_size;
	bool can_wait;
	bool waits_by_yielding; /* libfabric 1.17 then ignores the timeout, so lfi polls */
	bool is_followed;	/* some post in the ledger may complete here */
	bool holds;		/* a rule may alter what arrives here */
	bool is_altered;	/* a rule has; until then each read is the program's own */
	bool feeds_counter;	/* a counter's reader may fetch from here */
	bool wants_sources;	/* as the program's last read did */
	bool signalled;		/* by the program, and not by lfi */
	enum signal_support signal_support;
	const void *poller;	/* the thread that fi_trywait() has let sleep on the descriptor */
	uint32_t sleepers;	/* threads in a blocking read that only a signal will end in time */
	uint32_t fetchers;	/* threads that read the provider, if it feeds a counter */
	int32_t injected_error; /* of the last error entry, if lfi made it */
	uint32_t held_count;
	struct held_list ready;	  /* in the order in which the program gets them */
	struct held_list made_up; /* waiting for the real completions of earlier posts */
	struct held *spare;
	uint64_t transmits_posted, transmits_done;
};

struct counter {
	struct ledger *ledger;
	struct object *object;
	bool is_watched;       /* a rule may fail a post that it counts */
	bool is_altered;       /* a rule has; until then each call is the program's own */
	bool has_unseen_error; /* of lfi's making */
	uint32_t sleepers;     /* threads that began to wait before that */
	uint32_t doomed;       /* receives in the ledger that will be made to fail */
	int64_t hidden;	       /* successes that the provider counted, less those that lfi did */
	uint64_t last_value;   /* the provider's, when failures were last looked for */
	uint64_t own_errors;   /* those that the provider would not add */
};

static inline bool entry_is_real_transmit(const struct entry *entry)
{
	return entry->queue && !is_receive(entry->flags) && entry->fate.kind != FATE_STUCK;
}

/* A receive that is to fail does so only if a message comes for it. */
static inline void count_undelivered(const struct entry *entry, int64_t change)
{
	if (entry->fate.kind == FATE_FAILS && entry->fate.failed_by->state)
		RELAXED_ADD(&entry->fate.failed_by->state->undelivered, (uint64_t)change);
}

/* For a post that the provider refused. The ledger's lock is held. */
static inline void entry_withdraw(struct ledger *ledger, struct entry *entry)
{
	if (entry->counter && entry->fate.kind == FATE_FAILS)
		RELAXED_ADD(&entry->counter->doomed, -1);
	if (entry->is_parked)
		RELAXED_STORE(&entry->poster->parked_probe, NULL);
	if (entry->slot)
		tracking_unlist(ledger, entry);
	ledger_remove(ledger, entry);
}

/* For a post that has ended. The ledger's lock is held. */
static inline void entry_retire(struct ledger *ledger, struct entry *entry)
{
	if (entry_is_real_transmit(entry) &&
	    entry->queue->transmits_done < entry->queue->transmits_posted)
		entry->queue->transmits_done++;
	entry_withdraw(ledger, entry);
}

#endif
