/* The chunks of `track` and `count by=peer`. layout.h has the rules that all chunks follow. */
#ifndef LFI_RESULTS_LAYOUT_TRACK_H
#define LFI_RESULTS_LAYOUT_TRACK_H

#include "results/layout.h"

/* At most one in a file. */
struct tracking_chunk {
	struct chunk chunk;
	uint64_t capacity;    /* of all pending chunks together, at most */
	uint64_t overflowed;  /* posts that found no free slot, and so were never listed */
	uint64_t alive_ns;    /* wall clock, at a recent poll: for ages in a process that died */
	uint64_t unsignalled; /* posts, other than injects, that have no completion to wait for */
	uint64_t unsignalled_receives; /* of those: their messages cannot be counted */
};

enum pending_flag {
	PENDING_MULTI_RECV = 1 << 0,
	PENDING_HAS_TAG = 1 << 1,
	PENDING_RECEIVE = 1 << 2,
	PENDING_DROPPED = 1 << 3, /* by a rule: it will never complete */
	PENDING_PROBE =
		1 << 4, /* FI_PEEK. It stays, with its first time, while it is repeated in vain. */
};

/* An operation that is posted and not completed. */
struct pending_slot {
	uint64_t posted_ns; /* wall clock. Written last, and 0 while the slot is free. */
	uint16_t op;	    /* see struct shape_chunk */
	uint16_t channel;
	uint32_t flags;	   /* enum pending_flag */
	uint32_t peer_map; /* with `peer`, names a struct peer_chunk; 0 for none */
	int32_t tid;
	uint64_t peer; /* the fi_addr_t; all ones for any or none */
	uint64_t tag;
	uint64_t ignore;
	uint64_t bytes;
	uint64_t context;
};

/* The tail is `count` slots of `slot_size` bytes. */
struct pending_chunk {
	struct chunk chunk;
	uint32_t slot_size;
	uint32_t count;
	uint64_t reserved[6];
};

/*
 * Times from post to completion; a reader sums those with equal channel and op. The tail is
 * uint64_t count[TIME_BUCKETS].
 */
struct latencies_chunk {
	struct chunk chunk;
	uint16_t op; /* see struct shape_chunk */
	uint16_t channel;
	uint32_t reserved;
	uint64_t max_ns;
	/* What the op's receives have taken. */
	uint64_t messages;
	uint64_t bytes;
	uint64_t unsized;  /* of those messages: the queue's format has no length */
	uint64_t last_tag; /* that the latest of those receives had asked for */
};

#define KEPT_TAGS 4

/*
 * One address of one peer map: an address vector, or a connected endpoint, whose one peer is
 * all ones. An address that comes back keeps its chunk, which then gets its new peer map and peer.
 * Of the chunks that name the same ones, the last with the highest serial holds.
 * String: the address, spelled as in struct name_chunk; empty if it is not known.
 */
struct peer_chunk {
	struct chunk chunk;
	uint32_t peer_map; /* from 1 */
	uint32_t channel;
	uint64_t peer;
	uint64_t calls; /* successful sends, RMA and atomics towards it, under `by=peer` */
	uint64_t bytes;
	uint64_t messages[MESSAGE_KIND_COUNT]; /* sent to it, under `track` */
	uint64_t serial;
	uint64_t tags[KEPT_TAGS]; /* of its latest tagged messages; number N from 0 is at N %
				     KEPT_TAGS */
};

/*
 * An address of one of this process's endpoints. String: HOST:PORT for an IP address, the text
 * after "://" for a textual one, and else its bytes in hex, or "#" and a digest if they are over
 * 256. It may be unique only on its host.
 */
struct name_chunk {
	struct chunk chunk;
	uint32_t channel;
	uint32_t reserved;
	uint64_t endpoint_ns; /* when that was opened, as in struct endpoint_chunk */
};

enum counter_flag {
	COUNTER_READ = 1 << 0, /* or waited for with success */
	COUNTER_ERRORS_READ = 1 << 1,
};

/* A counter as the program has seen it, since its last fi_cntr_set(). lfi never reads one. */
struct counter_chunk {
	struct chunk chunk;
	uint32_t channel;
	uint32_t flags; /* enum counter_flag */
	uint64_t posts; /* that it counts, and that have no completion entry */
	uint64_t value;
	uint64_t errors; /* the most that were ever read */
	uint64_t others; /* what else its value should hold: other transmits, and the program's own
			  */
	uint64_t kinds;	 /* of FI_READ, FI_WRITE, FI_RECV and FI_SEND, those that it counts */
};

/* How many posts it had not counted when the program last looked. */
static inline uint64_t counter_shortfall(const struct counter_chunk *counter)
{
	const int64_t missing = (int64_t)(counter->posts + counter->others - counter->value);

	return missing > 0 ? (uint64_t)missing : 0;
}

/* CHUNK_REGISTRATIONS has the fixed part of a pending chunk, and these slots. */
struct registration_slot {
	uint64_t start;
	uint64_t bytes;
	uint64_t count; /* since the range got the slot */
	uint64_t total_ns;
	uint64_t votes; /* the count, less the registrations of other ranges that wanted the slot */
};

#endif
