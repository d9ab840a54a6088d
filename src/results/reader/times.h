/* A histogram of times, in the buckets of time_bucket(). Zeroed, it is empty. */
#ifndef LFI_RESULTS_READER_TIMES_H
#define LFI_RESULTS_READER_TIMES_H

#include <stdbool.h>
#include <stdint.h>

struct times {
	uint64_t count;
	uint64_t total_ns;
	uint64_t max_ns;
	/* Only the buckets from @first to before @end are kept: a job has thousands of these. */
	uint64_t *buckets;
	uint32_t first;
	uint32_t end;
};

/* These two return false, with @sum unchanged, if memory ran out. */
bool times_add(struct times *sum, const struct times *more);
/* @counts is a chunk's tail of @size bytes, which need not be aligned. */
bool times_add_tail(struct times *sum, const void *counts, uint64_t size, uint64_t total_ns,
		    uint64_t max_ns);

/* Both are 0 for an empty histogram. A percentile is the middle of its bucket. */
uint64_t times_mean(const struct times *times);
uint64_t times_percentile(const struct times *times, uint32_t percent);
/* From the middles of the buckets, for a histogram that has no total. */
uint64_t times_estimate_total(const struct times *times);

void times_free(struct times *times);

#endif
