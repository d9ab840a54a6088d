#include "actions/track/counters.h"

#include "results/layout_track.h"
#include "results/writer.h"
#include "runtime/facts.h"
#include "runtime/lock.h"

/* So that a program that opens counters for ever does not grow the file for ever. */
#define MAX_COUNTERS 4096

static __attribute__((noinline)) struct counter_chunk *add_chunk(struct counter_state *counter)
{
	static uint32_t count;
	static bool said_full;
	RESULTS_LOCKED();
	const struct counter_chunk fixed = { .channel = (uint32_t)counter->object->channel->index,
					     .kinds = counter->kinds };

	if (counter->chunk && counter->generation == this_process.generation)
		return counter->chunk;
	if (count == MAX_COUNTERS) {
		complain_once(&said_full, "over %d counters were used; the rest are not tracked",
			      MAX_COUNTERS);
		return NULL;
	}
	count++;
	RELEASE(&counter->chunk, writer_append(CHUNK_COUNTER, &fixed, sizeof(fixed), NULL, 0));
	RELEASE(&counter->generation, this_process.generation);
	return counter->chunk;
}

static struct counter_chunk *chunk_of(struct counter_state *counter)
{
	struct counter_chunk *chunk = ACQUIRE(&counter->generation) == this_process.generation
					      ? ACQUIRE(&counter->chunk)
					      : NULL;

	return likely(chunk) ? chunk : add_chunk(counter);
}

void counters_note_post(struct counter_state *counter, bool has_entry)
{
	struct counter_chunk *chunk = chunk_of(counter);

	if (chunk)
		RELAXED_ADD(has_entry ? &chunk->others : &chunk->posts, 1);
}

static void note_seen(struct counter_chunk *chunk, enum counter_flag flag)
{
	if (!(RELAXED_LOAD(&chunk->flags) & flag))
		__atomic_fetch_or(&chunk->flags, flag, __ATOMIC_RELAXED);
}

void counters_note_call(struct counter_state *counter, const struct call *call, int64_t result)
{
	struct counter_chunk *chunk = chunk_of(counter);
	const uint64_t value = call_field(call, FIELD_value);

	if (!chunk)
		return;
	if (call->op == OP_cntr_readerr) {
		raise_to(&chunk->errors, (uint64_t)result);
		note_seen(chunk, COUNTER_ERRORS_READ);
	} else if (call->op == OP_cntr_set && !result) {
		RELAXED_STORE(&chunk->posts, 0);
		RELAXED_STORE(&chunk->others, value);
		RELAXED_STORE(&chunk->value, value);
	} else if (call->op == OP_cntr_add && !result) {
		RELAXED_ADD(&chunk->others, value);
		RELAXED_ADD(&chunk->value, value);
	} else if (call->op == OP_cntr_read) {
		RELAXED_STORE(&chunk->value, (uint64_t)result);
		note_seen(chunk, COUNTER_READ);
	} else if (!result) {
		raise_to(&chunk->value, value);
		note_seen(chunk, COUNTER_READ);
	}
}
