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

#endif
