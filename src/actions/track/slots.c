#include "actions/track/slots.h"

#include "results/writer.h"
#include "runtime/lock.h"
#include "runtime/thread.h"

/* Slots are made, and move between a thread and the shared list, this many at a time. */
#define BLOCK_SLOTS 128

/* A free slot's context leads to the next. */
struct slot_list {
	struct pending_slot *first;
	uint32_t count;
};

static struct thread_area own_area = { .size = sizeof(struct slot_list) };
static struct slot_list shared;
static uint32_t made;
static bool is_exhausted;

static void push(struct slot_list *list, struct pending_slot *slot)
{
	slot->context = (uintptr_t)list->first;
	list->first = slot;
	list->count++;
}

static struct pending_slot *pop(struct slot_list *list)
{
	struct pending_slot *slot = list->first;

	list->first = (struct pending_slot *)slot->context;
	list->count--;
	return slot;
}

void slots_start(void)
{
	thread_area_add(&own_area);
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
		push(&shared, (struct pending_slot *)(chunk + 1) + i);
}

static __attribute__((noinline)) void refill(struct slot_list *own)
{
	RESULTS_LOCKED();

	if (!shared.count && made < MAX_SLOTS)
		add_block();
	while (shared.count && own->count < BLOCK_SLOTS)
		push(own, pop(&shared));
	RELAXED_STORE(&is_exhausted, !own->count);
}

struct pending_slot *slots_take(void)
{
	struct slot_list *own = thread_area_of(here.thread, &own_area);

	if (unlikely(!own->count) && !RELAXED_LOAD(&is_exhausted))
		refill(own);
	return own->count ? pop(own) : NULL;
}

static __attribute__((noinline)) void share(struct slot_list *own, uint32_t count)
{
	RESULTS_LOCKED();

	while (count--)
		push(&shared, pop(own));
	RELAXED_STORE(&is_exhausted, false);
}

void slots_give_back(struct pending_slot *slot)
{
	struct slot_list *own = here.thread ? thread_area_of(here.thread, &own_area) : NULL;

	RELAXED_STORE(&slot->posted_ns, 0);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	if (unlikely(!own)) {
		share(&(struct slot_list){ slot, 1 }, 1);
		return;
	}
	push(own, slot);
	if (unlikely(own->count > 2 * BLOCK_SLOTS))
		share(own, BLOCK_SLOTS);
}
