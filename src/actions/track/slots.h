/* The slots in the result file that list pending ops. Each thread keeps some free ones at hand. */
#ifndef LFI_ACTIONS_TRACK_SLOTS_H
#define LFI_ACTIONS_TRACK_SLOTS_H

#include "results/layout_track.h"
#include "runtime/thread.h"

#define MAX_SLOTS 65536

void slots_start(void);
/* For each new result file. */
void slots_reset(void);

/* Slots are made, and move between a thread and the shared list, this many at a time. */
#define BLOCK_SLOTS 128

/* A free slot's context leads to the next. */
struct slot_list {
	struct pending_slot *first;
	uint32_t count;
};

/* Each thread's own list, and how slots move between that and the shared one. */
extern struct thread_area slots_area;
void slots_refill(struct slot_list *own);
void slots_share(struct slot_list *own, uint32_t count);

static inline void slot_list_push(struct slot_list *list, struct pending_slot *slot)
{
	slot->context = (uintptr_t)list->first;
	list->first = slot;
	list->count++;
}

static inline struct pending_slot *slot_list_pop(struct slot_list *list)
{
	struct pending_slot *slot = list->first;

	list->first = (struct pending_slot *)slot->context;
	list->count--;
	return slot;
}

/* NULL if all are in use. The thread must have a state. */
static ALWAYS_INLINE struct pending_slot *slots_take(void)
{
	struct slot_list *own = thread_area_of(here.thread, &slots_area);

	if (unlikely(!own->count))
		slots_refill(own);
	return own->count ? slot_list_pop(own) : NULL;
}

/* Readers stop seeing it. */
static ALWAYS_INLINE void slots_give_back(struct pending_slot *slot)
{
	struct slot_list *own = here.thread ? thread_area_of(here.thread, &slots_area) : NULL;

	RELAXED_STORE(&slot->posted_ns, 0);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	if (unlikely(!own)) {
		slots_share(&(struct slot_list){ slot, 1 }, 1);
		return;
	}
	slot_list_push(own, slot);
	if (unlikely(own->count > 2 * BLOCK_SLOTS))
		slots_share(own, BLOCK_SLOTS);
}

#endif
