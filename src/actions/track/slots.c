#include "actions/track/slots.h"

#include "results/writer.h"
#include "runtime/lock.h"

struct thread_area slots_area = { .size = sizeof(struct slot_list) };
static struct slot_list shared;
static uint32_t made;
static bool is_exhausted;

void slots_start(void)
{
	thread_area_add(&slots_area);
}

void slots_reset(void)
{
	shared = (struct slot_list){ NULL, 0 };
	made = 0;
	is_exhausted = false;
}

static void add_block(void)
{
	const struct pending_chunk fixed = { .slot_size = sizeof(struct pending_slot),
					     .count = BLOCK_SLOTS };
	struct pending_chunk *chunk = writer_append(CHUNK_PENDING, &fixed, sizeof(fixed), NULL,
						    BLOCK_SLOTS * sizeof(struct pending_slot));

	made = chunk ? made + BLOCK_SLOTS : MAX_SLOTS;
	for (size_t i = 0; chunk && i < BLOCK_SLOTS; i++)
		slot_list_push(&shared, (struct pending_slot *)(chunk + 1) + i);
}

void slots_refill(struct slot_list *own)
{
	if (RELAXED_LOAD(&is_exhausted))
		return;
	RESULTS_LOCKED();

	if (!shared.count && made < MAX_SLOTS)
		add_block();
	while (shared.count && own->count < BLOCK_SLOTS)
		slot_list_push(own, slot_list_pop(&shared));
	RELAXED_STORE(&is_exhausted, !own->count);
}

void slots_share(struct slot_list *own, uint32_t count)
{
	RESULTS_LOCKED();

	while (count--)
		slot_list_push(&shared, slot_list_pop(own));
	RELAXED_STORE(&is_exhausted, false);
}
