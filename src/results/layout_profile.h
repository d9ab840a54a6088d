/*
 * The chunks of `profile` and `count by=site`. layout.h has the rules that all chunks follow. Times
 * are by the wall clock, and ops are numbered as in struct shape_chunk.
 */
#ifndef LFI_RESULTS_LAYOUT_PROFILE_H
#define LFI_RESULTS_LAYOUT_PROFILE_H

#include "results/layout.h"

#define TIMELINE_BUCKETS 128

struct timeline_bucket {
	uint64_t waiting_ns;
	uint64_t messages; /* sends, RMA and atomics that were accepted */
	uint64_t bytes;
};

enum thread_flag {
	/* In a blocking call or after fi_trywait(): waiting_ns lacks the time since called_ns. */
	THREAD_IS_BLOCKED = 1 << 0,
	/* It waits on a counter. */
	THREAD_HAS_COUNT = 1 << 1,     /* `count` is the least that the program knows it to hold */
	THREAD_HAS_THRESHOLD = 1 << 2, /* in fi_cntr_wait() */
};

/* A post that gets -FI_EAGAIN. */
struct retried_post {
	uint64_t first_ns; /* 0 once any post of the thread has been accepted */
	uint64_t latest_ns;
	uint16_t op;
	uint16_t channel;
	uint32_t peer_map; /* as in struct pending_slot */
	uint64_t peer;
	uint64_t tag;
	uint64_t bytes;
};

/*
 * One thread. Past a limit, a new thread goes on in the chunk of one that has ended.
 *
 * The tail is struct timeline_bucket[TIMELINE_BUCKETS], from result_header.opened_ns on. When it is
 * full, bucket_ns doubles and neighbours are merged; so all widths are 2^N times the least.
 */
struct thread_chunk {
	struct chunk chunk;
	int32_t tid;
	uint32_t flags; /* enum thread_flag */
	uint64_t started_ns;
	uint64_t ended_ns; /* 0 until the thread ends or the process exits */
	uint64_t waiting_ns;
	uint64_t bucket_ns;

	uint64_t called_ns;	     /* its latest post or poll; 0 before the first */
	uint64_t progressed_ns;	     /* the latest of those that was not in vain */
	uint64_t longest_absence_ns; /* between two of those, if it was over 10 ms */

	/*
	 * 0 unless it has done nothing since then but poll in vain, retry or block. It stays as it
	 * is if the thread stops calling, so hold it against called_ns. A hiccup may restart it.
	 */
	uint64_t waiting_since_ns;
	uint64_t stack_ns; /* when it was last at `stack`: in this wait, unless before progressed_ns
			    */
	uint32_t stack;	   /* 0 for none */
	uint16_t wait_op;  /* its latest call that was in vain, or that blocks */
	uint16_t reserved;
	uint64_t count;
	uint64_t threshold;
	struct retried_post retried;
};

#define MAX_BUILD_ID 32

/* A program or library, numbered from 1 in file order. String: its path. */
struct module_chunk {
	struct chunk chunk;
	uint32_t index;
	uint32_t build_id_size;
	uint8_t build_id[MAX_BUILD_ID];
};

/* A frame is its module's number, 0 if it is in none, above a return address as that numbers it. */
#define FRAME_ADDRESS_BITS 48

/*
 * A stack from which an op was called, numbered from 1 in file order, after its modules. The tail
 * is uint64_t frames[frame_count], innermost first and without lfi's own; a deep one is cut short.
 * One without frames stands for all that found no room.
 */
struct stack_chunk {
	struct chunk chunk;
	uint32_t index;
	uint16_t op;
	uint16_t frame_count;
	uint64_t waiting_ns; /* sampled: all stacks together lack about 1 ms for each thread */
	uint64_t calls;	     /* the successful ones, under `count by=site` */
	uint64_t bytes;	     /* of those that transmit */
};

/* Under `track`: of a stack's waiting, what a completion from this peer, or a post to it, ended. */
struct awaited_chunk {
	struct chunk chunk;
	uint32_t stack;
	uint32_t channel;
	uint32_t peer_map; /* as in struct pending_slot */
	uint32_t reserved;
	uint64_t peer;
	uint64_t waiting_ns;
};

#endif
