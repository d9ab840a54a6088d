#include "actions/link/lanes.h"

#include <sys/mman.h>

#include "objects/granted.h"
#include "runtime/facts.h"

#define MAX_TRANSMITS 16384
#define BUCKET_BITS 10

struct stages stages;

/* One array, so that a context is known for lfi's by its address, however late it comes back. */
static struct transmit *slots;
static size_t slots_used;
static struct transmit_list spare, orphans;
static struct lane *buckets[BIT(BUCKET_BITS)];

void list_insert(struct transmit_list *list, enum list_kind kind, struct transmit *earlier,
		 struct transmit *transmit)
{
	struct transmit **link = earlier ? &earlier->on[kind].next : &list->first;

	transmit->on[kind].previous = earlier;
	transmit->on[kind].next = *link;
	*(*link ? &(*link)->on[kind].previous : &list->last) = transmit;
	*link = transmit;
}

void list_remove(struct transmit_list *list, enum list_kind kind, struct transmit *transmit)
{
	struct transmit *next = transmit->on[kind].next;
	struct transmit *previous = transmit->on[kind].previous;

	*(previous ? &previous->on[kind].next : &list->first) = next;
	*(next ? &next->on[kind].previous : &list->last) = previous;
}

static bool map_slots(void)
{
	void *memory = mmap(NULL, MAX_TRANSMITS * sizeof(*slots), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory != MAP_FAILED)
		RELEASE(&slots, memory);
	return slots;
}

struct transmit *transmit_new(void)
{
	struct transmit_list *list = spare.first || slots_used < MAX_TRANSMITS ? &spare : &orphans;
	struct transmit *transmit = list->first;

	if (transmit) {
		list_remove(list, BY_STAGE, transmit);
		return memset(transmit, 0, sizeof(*transmit));
	}
	return slots_used < MAX_TRANSMITS && (slots || map_slots()) ? &slots[slots_used++] : NULL;
}

void transmit_free_copy(struct transmit *transmit)
{
	stages.copied_bytes -= transmit->copy.size;
	copy_free(&transmit->copy);
	free(transmit->vectors);
	transmit->vectors = NULL;
}

/* The completion of an orphan may yet come, so its slot is the last to be used again. */
void transmit_free(struct transmit *transmit)
{
	transmit_free_copy(transmit);
	if (transmit->is_orphan)
		list_insert(&orphans, BY_STAGE, orphans.last, transmit);
	else
		list_insert(&spare, BY_STAGE, NULL, transmit);
}

struct transmit *transmit_of(void *context)
{
	const uintptr_t start = (uintptr_t)ACQUIRE(&slots);

	return start && (uintptr_t)context - start < MAX_TRANSMITS * sizeof(*slots) &&
			       ((uintptr_t)context - start) % sizeof(*slots) == 0
		       ? context
		       : NULL;
}

static struct lane **place_of(const struct endpoint_state *endpoint, uint64_t peer)
{
	struct lane **place =
		&buckets[random_mix((uintptr_t)endpoint + peer) >> (64 - BUCKET_BITS)];

	while (*place && ((*place)->endpoint != endpoint || (*place)->peer != peer))
		place = &(*place)->next_in_bucket;
	return place;
}

struct lane *lane_find(const struct endpoint_state *endpoint, uint64_t peer)
{
	return *place_of(endpoint, peer);
}

/* BIT(0) for a read, BIT(1) for a write and BIT(2) for a send, as FI_ORDER_* numbers them. */
static uint32_t accesses_of(const struct transmit *transmit)
{
	const struct op_info *info = &op_infos[transmit->op];

	if (info->traits & OP_READ)
		return info->family == FAMILY_atomic ? BIT(0) | BIT(1) : BIT(0);
	return info->traits & OP_WRITE ? BIT(1) : BIT(2);
}

/* The FI_ORDER_* bits of which each keeps @later behind @earlier. */
static uint64_t orders_between(const struct transmit *earlier, const struct transmit *later)
{
	const enum family family = op_infos[later->op].family;
	const uint64_t own_order = family != op_infos[earlier->op].family ? 0
				   : family == FAMILY_rma		  ? FI_ORDER_RMA_RAR
				   : family == FAMILY_atomic		  ? FI_ORDER_ATOMIC_RAR
									  : 0;
	uint64_t orders = 0;

	for (uint32_t access = 0; access < 3; access++) {
		if (accesses_of(later) & BIT(access))
			orders |= (uint64_t)accesses_of(earlier) << (3 * access) |
				  own_order * accesses_of(earlier) << (2 * access);
	}
	return orders;
}

/* Where lfi has seen no hints, the program may have asked for all that it got. */
static bool may_pass(const struct transmit *earlier, const struct transmit *later)
{
	const uint64_t asked = RELAXED_LOAD(&this_process.has_asked)
				       ? RELAXED_LOAD(&this_process.asked_order)
				       : later->object->granted->message_order;

	return (earlier->may_reorder || later->may_reorder) &&
	       !((earlier->to.asked | later->to.asked) & FI_FENCE) &&
	       !(asked & orders_between(earlier, later));
}

bool lane_enter(struct transmit *transmit, uint64_t peer)
{
	struct lane **place = place_of(transmit->to.endpoint, peer), *lane = *place;
	struct transmit *earlier;

	if (!lane) {
		lane = malloc(sizeof(*lane));
		if (!lane)
			return false;
		*lane = (struct lane){ stages.lanes, &stages.lanes,
				       .endpoint = transmit->to.endpoint, .peer = peer };
		if (lane->next)
			lane->next->link = &lane->next;
		*place = stages.lanes = lane;
	}
	earlier = lane->transmits.last;
	while (earlier && earlier->due_ns > transmit->due_ns && may_pass(earlier, transmit))
		earlier = earlier->on[BY_LANE].previous;
	list_insert(&lane->transmits, BY_LANE, earlier, transmit);
	list_insert(&stages.kept, BY_STAGE, stages.kept.last, transmit);
	lane->unfinished += !transmit->is_accepted;
	transmit->lane = lane;
	return true;
}

void lane_leave(struct transmit *transmit)
{
	struct lane *lane = transmit->lane;

	list_remove(&lane->transmits, BY_LANE, transmit);
	list_remove(&stages.kept, BY_STAGE, transmit);
	lane->unfinished -= !transmit->is_accepted;
	transmit->lane = NULL;
	if (lane->transmits.first)
		return;
	*place_of(lane->endpoint, lane->peer) = lane->next_in_bucket;
	*lane->link = lane->next;
	if (lane->next)
		lane->next->link = lane->link;
	free(lane);
}

static void forget(struct transmit *transmit)
{
	transmit->copy.region = NULL;
	transmit->is_orphan = true;
	transmit->is_flying = false;
	transmit_free(transmit);
}

void lanes_leave_parent(void)
{
	for_each_transmit(transmit, &stages.kept, BY_STAGE) {
		lane_leave(transmit);
		forget(transmit);
	}
	for_each_transmit(transmit, &stages.flying, BY_STAGE)
		forget(transmit);
	stages.flying = (struct transmit_list){ NULL, NULL };
}
