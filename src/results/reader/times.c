#include "results/reader/times.h"

#include <string.h>
#include <sys/param.h>

#include "base/heap.h"
#include "results/layout.h"

static bool widen(struct times *times, uint32_t first, uint32_t end)
{
	uint64_t *buckets;

	if (times->buckets) {
		first = MIN(first, times->first);
		end = MAX(end, times->end);
		if (first == times->first && end == times->end)
			return true;
	}
	buckets = heap_allocate(end - first, sizeof(*buckets));
	if (!buckets)
		return false;
	if (times->buckets)
		memcpy(buckets + (times->first - first), times->buckets,
		       (times->end - times->first) * sizeof(*buckets));
	heap_free(times->buckets);
	times->buckets = buckets;
	times->first = first;
	times->end = end;
	return true;
}

bool times_add(struct times *sum, const struct times *more)
{
	if (more->first >= more->end)
		return true;
	if (!widen(sum, more->first, more->end))
		return false;
	for (uint32_t bucket = more->first; bucket < more->end; bucket++) {
		sum->buckets[bucket - sum->first] += more->buckets[bucket - more->first];
		sum->count += more->buckets[bucket - more->first];
	}
	sum->total_ns += more->total_ns;
	sum->max_ns = MAX(sum->max_ns, more->max_ns);
	return true;
}

bool times_add_tail(struct times *sum, const void *counts, uint64_t size, uint64_t total_ns,
		    uint64_t max_ns)
{
	uint64_t buckets[TIME_BUCKETS] = { 0 };
	struct times more = { .total_ns = total_ns, .max_ns = max_ns, .end = TIME_BUCKETS };

	memcpy(buckets, counts, MIN(size, sizeof(buckets)));
	while (more.end && !buckets[more.end - 1])
		more.end--;
	while (more.first < more.end && !buckets[more.first])
		more.first++;
	more.buckets = buckets + more.first;
	return times_add(sum, &more);
}

uint64_t times_mean(const struct times *times)
{
	return times->count ? times->total_ns / times->count : 0;
}

static uint64_t middle(const struct times *times, uint32_t bucket)
{
	return MIN((time_bucket_start(bucket) + time_bucket_start(bucket + 1)) / 2, times->max_ns);
}

uint64_t times_estimate_total(const struct times *times)
{
	uint64_t total = 0;

	for (uint32_t bucket = times->first; bucket < times->end; bucket++)
		total += times->buckets[bucket - times->first] * middle(times, bucket);
	return total;
}

uint64_t times_percentile(const struct times *times, uint32_t percent)
{
	const uint64_t rank =
		times->count / 100 * percent + (times->count % 100 * percent + 99) / 100;
	uint64_t seen = 0;

	for (uint32_t bucket = times->first; bucket < times->end; bucket++) {
		seen += times->buckets[bucket - times->first];
		if (seen >= rank)
			return middle(times, bucket);
	}
	return times->max_ns;
}

void times_free(struct times *times)
{
	heap_free(times->buckets);
	*times = (struct times){ 0 };
}
