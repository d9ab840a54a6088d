#include "actions/track/registrations.h"

#include "base/random.h"
#include "results/layout_track.h"
#include "results/writer.h"
#include "runtime/lock.h"

#define SLOT_BITS 8

static struct registration_slot *slots;

void registrations_reset(void)
{
	slots = NULL;
}

static bool make_slots(void)
{
	const struct pending_chunk fixed = { .slot_size = sizeof(*slots), .count = BIT(SLOT_BITS) };
	struct pending_chunk *chunk = writer_append(CHUNK_REGISTRATIONS, &fixed, sizeof(fixed),
						    NULL, sizeof(*slots) << SLOT_BITS);

	slots = chunk ? (struct registration_slot *)(chunk + 1) : NULL;
	return slots;
}

/* A slot goes to another range only once that and its like have outvoted the one that holds it. */
void registrations_note(const struct call *call)
{
	const uint64_t ns = ns_between(call->started_ns, stopwatch_read(&call->thread->stopwatch));
	const uint64_t start = call_field(call, FIELD_buf), bytes = call->hot.bytes;
	struct registration_slot *slot;
	RESULTS_LOCKED();

	if (!start || (!slots && !make_slots()))
		return;
	slot = &slots[random_mix(start + bytes * RANDOM_STEP) >> (64 - SLOT_BITS)];
	if (slot->start != start || slot->bytes != bytes) {
		if (slot->votes && --slot->votes)
			return;
		*slot = (struct registration_slot){ .start = start, .bytes = bytes };
	}
	slot->votes++;
	slot->count++;
	slot->total_ns += ns;
}
