#include "actions/profile/timeline.h"

#include <sys/param.h>

#include "results/store.h"
#include "runtime/stopwatch.h"

static void halve(struct thread_chunk *thread)
{
	struct timeline_bucket *buckets = (struct timeline_bucket *)(thread + 1);

	for (size_t i = 0; i < TIMELINE_BUCKETS; i++) {
		const struct timeline_bucket *pair = &buckets[2 * i % TIMELINE_BUCKETS];

		buckets[i] =
			i >= TIMELINE_BUCKETS / 2
				? (struct timeline_bucket){ 0, 0, 0 }
				: (struct timeline_bucket){ pair[0].waiting_ns + pair[1].waiting_ns,
							    pair[0].messages + pair[1].messages,
							    pair[0].bytes + pair[1].bytes };
	}
	thread->bucket_ns *= 2;
}

struct timeline_bucket *timeline_at(struct thread_chunk *thread, uint64_t ns, uint64_t *end_ns)
{
	const uint64_t origin = store_opened_ns(), elapsed = ns_between(origin, ns);
	uint64_t index;

	while ((index = elapsed / thread->bucket_ns) >= TIMELINE_BUCKETS)
		halve(thread);
	*end_ns = origin + (index + 1) * thread->bucket_ns;
	return (struct timeline_bucket *)(thread + 1) + index;
}

void timeline_add_waiting(struct thread_chunk *thread, uint64_t ns, uint64_t end_ns)
{
	for (uint64_t at = end_ns - MIN(ns, end_ns), next; at < end_ns; at = next) {
		struct timeline_bucket *bucket = timeline_at(thread, at, &next);

		bucket->waiting_ns += MIN(next, end_ns) - at;
	}
}
