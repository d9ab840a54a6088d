/* The chunks of the `record` action. layout.h has the rules that all chunks follow. */
#ifndef LFI_RESULTS_LAYOUT_RECORD_H
#define LFI_RESULTS_LAYOUT_RECORD_H

#include "results/layout.h"

#define RECORD_VALUES 8

/*
 * What an op's number means in this file's records and pending operations. It precedes them.
 * Strings: the op's name, then each field's label.
 */
struct shape_chunk {
	struct chunk chunk;
	uint16_t op;
	uint16_t field_count;
	uint32_t reserved;
	uint8_t styles[RECORD_VALUES]; /* enum field_style */
};

/*
 * Not a call, but an entry that a completion queue gave. Its fields are the queue, context, flags,
 * length, tag and, with MARK_HAS_DATA, data; those that the queue's format lacks are 0. The result
 * is 0 or a negative error.
 */
#define RECORD_COMPLETION UINT16_MAX

/*
 * With MARK_HAS_COMPLETION, a record of a queue's read stands for two: the call, and then a
 * RECORD_COMPLETION whose context, flags, length and tag are in the values from here on. Its data
 * is just before them, where no read has a field that is printed.
 */
#define RECORD_COMPLETION_AT 4
#define RECORD_DATA_AT 3

struct record {
	uint64_t stamp;	  /* record_stamp(), written last */
	uint64_t repeats; /* as in struct event. It grows in place, so the stamp leaves it out. */
	uint64_t time_ns; /* wall clock, at the call's start */
	uint64_t duration_ns;
	int64_t result;
	int32_t tid;
	uint16_t op;
	uint16_t marks; /* enum event_mark */
	uint64_t values[RECORD_VALUES];
	uint64_t span_ns; /* grows with `repeats`, and is left out too */
};

/* The first release's records end here. */
#define SHORTEST_RECORD offsetof(struct record, span_ns)

/*
 * The tail is `capacity` records of `record_size` bytes. Records are numbered from 0, and number N
 * is at N % capacity, so all before `head` - `capacity` are overwritten. Threads write at once and
 * may be killed halfway: a place holds number N, whole, if its stamp is record_stamp(record, N).
 */
struct ring_chunk {
	struct chunk chunk;
	uint32_t record_size;
	uint32_t capacity;
	uint64_t head; /* how many records were begun */
	uint64_t reserved[5];
};

static inline uint64_t record_stamp(const struct record *record, uint64_t number)
{
	uint64_t sum = (number + 1) * UINT64_C(0x9e3779b97f4a7c15) + record->time_ns +
		       record->duration_ns + (uint64_t)record->result +
		       ((uint64_t)record->marks << 48 | (uint64_t)record->op << 32 |
			(uint32_t)record->tid);

#pragma GCC unroll 8
	for (int i = 0; i < RECORD_VALUES; i++)
		sum += record->values[i];
	return sum;
}

#define WAIT_IS_BLOCKED 0

/* A time in which a thread waited. CHUNK_WAITS is a struct ring_chunk of these. */
struct wait_record {
	uint64_t stamp; /* wait_stamp(), written last */
	uint64_t start_ns;
	uint64_t end_ns; /* or WAIT_IS_BLOCKED. It grows in place, so the stamp leaves it out. */
	int32_t tid;
	uint32_t stack; /* see struct stack_chunk; 0 without `profile`, and for a short wait */
	uint16_t op;
	uint16_t reserved[3];
};

static inline uint64_t wait_stamp(const struct wait_record *wait, uint64_t number)
{
	return (number + 1) * UINT64_C(0x9e3779b97f4a7c15) + wait->start_ns + wait->op +
	       ((uint64_t)wait->stack << 32 | (uint32_t)wait->tid);
}

enum recorded_flag {
	/*
	 * It is a plain RDM endpoint, all its messages and completions are recorded and tracked,
	 * and no rule may lose or reorder one.
	 */
	RECORDED_WHOLE = 1 << 0,
	RECORDED_BORROWED = 1 << 1, /* an alias, or inherited: its posts are another endpoint's */
	RECORDED_ORDERED = 1 << 2,  /* FI_ORDER_SAS */
	RECORDED_DIRECTED = 1 << 3, /* FI_DIRECTED_RECV */
	RECORDED_SELECTIVE_TRANSMITS = 1 << 4,
	RECORDED_SELECTIVE_RECEIVES = 1 << 5,
	RECORDED_SIZES = 1 << 6, /* these two: the entries of its receives have them */
	RECORDED_TAGS = 1 << 7,
};

/* A file that has this many may lack some. */
#define MAX_RECORDED_ENDPOINTS 16384

/* Anything that has taken a recorded post, as it was at the first. */
struct endpoint_chunk {
	struct chunk chunk;
	uint64_t fid;
	uint64_t opened_ns;			/* tells it from others that had the same fid */
	uint64_t transmit_queue, receive_queue; /* their fids; 0 for none of its own */
	uint32_t peer_map;			/* as in struct pending_slot */
	uint32_t flags;				/* enum recorded_flag */
};

#endif
