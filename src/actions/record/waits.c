#include "actions/record/waits.h"

#include "results/writer.h"
#include "runtime/thread.h"

struct ring_chunk *wait_ring;
static uint64_t capacity;

void waits_publish(uint64_t bytes)
{
	const struct ring_chunk fixed = { .record_size = sizeof(struct wait_record),
					  .capacity =
						  (uint32_t)(bytes / sizeof(struct wait_record)) };

	capacity = fixed.capacity;
	wait_ring = capacity ? writer_append(CHUNK_WAITS, &fixed, sizeof(fixed), NULL,
					     capacity * sizeof(struct wait_record))
			     : NULL;
}

/* The ring is shared by threads, and readers tell a whole record by its stamp. */
__attribute__((no_sanitize("thread"))) static void append(struct kept_wait *wait)
{
	const uint64_t number = RELAXED_ADD(&wait_ring->head, 1);

	wait->place = (struct wait_record *)(wait_ring + 1) + number % capacity;
	wait->copy.stamp = 0;
	*wait->place = wait->copy;
	wait->copy.stamp = wait_stamp(&wait->copy, number);
	RELEASE(&wait->place->stamp, wait->copy.stamp);
}

void waits_begin(struct kept_wait *wait, enum op op, uint32_t stack, uint64_t start_ns,
		 uint64_t end_ns)
{
	wait->copy = (struct wait_record){ .start_ns = start_ns,
					   .end_ns = end_ns,
					   .tid = here.thread->tid,
					   .stack = stack,
					   .op = op };
	append(wait);
}

/* Other threads may have turned the ring while this one waited. */
__attribute__((no_sanitize("thread"))) void waits_extend(struct kept_wait *wait, uint64_t end_ns)
{
	wait->copy.end_ns = end_ns;
	if (wait->place->stamp == wait->copy.stamp)
		wait->place->end_ns = end_ns;
	else
		append(wait);
}
