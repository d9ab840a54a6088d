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
};

/*
 * One address of one peer map: an address vector, or a connected endpoint, whose one peer is
 * all ones. If an fi_addr_t is removed and given out again, a later chunk has the same peer map and
 * peer. String: the address, spelled as in struct name_chunk; empty if it is not known.
 */
struct peer_chunk {
	struct chunk chunk;
	uint32_t peer_map; /* from 1 */
	uint32_t channel;
	uint64_t peer;
	uint64_t calls; /* successful sends, RMA and atomics towards it, under `by=peer` */
	uint64_t bytes;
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
};

#endif
