#include "actions/link/pump.h"

#include <sys/param.h>

#include "actions/link/lanes.h"
#include "actions/link/timer.h"
#include "base/clock.h"
#include "pending/counter.h"
#include "pending/keeping.h"
#include "pending/reading.h"

/* A poll that begins this near to a due time might overshoot it. */
#define LINGER_NS (20 * NS_PER_US)
/* Between two looks at what has no due time. The pause doubles while nothing happens. */
#define FIRST_PAUSE_NS (20 * NS_PER_US)
#define LONGEST_PAUSE_NS NS_PER_MS
/* A link may go down and come up again before anything is due. */
#define WATCH_NS (20 * NS_PER_MS)
#define COUNTING_PATIENCE_NS (2 * NS_PER_S)
/* Nothing tells when an inject has left, and a close may lose it until then. */
#define LAST_INJECT_NS (50 * NS_PER_MS)

bool pump_has_work;

static uint64_t due_ns = NEVER;	 /* of the next transmit or answer */
static uint64_t look_ns = NEVER; /* at down links, full providers and flying sends */
static uint64_t pause_ns = FIRST_PAUSE_NS;
static bool has_landed; /* some flying send; any thread may set this */

static bool end_own(void *context, bool has_failed)
{
	struct transmit *transmit = transmit_of(context);

	if (!transmit || !ACQUIRE(&transmit->is_flying))
		return transmit;
	/* The provider counts an error in place of the success that was hidden for it. */
	if (has_failed && transmit_counter(transmit))
		counter_show_success(transmit_counter(transmit));
	RELEASE(&transmit->is_flying, false);
	RELEASE(&has_landed, true);
	return true;
}

void pump_start(void)
{
	pending_ends_own = end_own;
}

uint64_t pump_next_ns(void)
{
	return MIN(due_ns, look_ns);
}

static void note_refusal(const struct transmit *transmit, int32_t error)
{
	struct call call = transmit_call(transmit);

	call.hot.peer = transmit->peer;
	call.hot.tag = transmit->tag;
	call.hot.bytes = transmit->bytes;
	error_note_call(&call, (uint32_t)transmit->object->channel->index, error, ERROR_IS_LATE);
}

void pump_abandon(struct transmit *transmit, enum fate fate, int32_t error)
{
	struct counter_state *counter = transmit_counter(transmit);
	const bool is_told = fate == FATE_POSTED || !transmit->is_accepted;

	if (is_told && counter) {
		counter_prepare(counter);
		counter_add_error(counter);
	}
	if (is_told && transmit->pending)
		keeping_complete(transmit->pending, error, false);
	else if (transmit->pending)
		keeping_forget(transmit->pending);
	schedule_remove(transmit, fate, clock_monotonic());
	lane_leave(transmit);
	transmit_free(transmit);
}

void pump_return(struct transmit *transmit)
{
	struct counter_state *counter = transmit_counter(transmit);

	counter_show_success(counter);
	ORDERED_ADD(&counter->in_transit, -1);
	list_remove(&stages.returning, BY_STAGE, transmit);
	transmit_free(transmit);
}

/* A provider without a thread of its own gets on only while it is asked for completions. */
static void drive_progress(const struct transmit *transmit)
{
	const struct call call = transmit_call(transmit);

	if (transmit->to.cq)
		reading_fetch_aside(&call, transmit->to.cq, false);
	else if (transmit_counter(transmit))
		counter_catch_up(transmit_counter(transmit));
}

/* @back_ns is when its answer is back, or 0. */
static int64_t hand_to_provider(struct transmit *transmit, uint64_t back_ns)
{
	const struct call call = transmit_call(transmit);
	struct counter_state *counter =
		transmit->is_eager || back_ns ? transmit_counter(transmit) : NULL;
	const bool is_awaited =
		transmit->to.is_signalled && !transmit->is_eager && transmit->pending;
	const uint64_t sequence = is_awaited ? keeping_post(transmit->pending, back_ns) : 0;
	int64_t result;

	if (counter) {
		ORDERED_ADD(&counter->in_transit, back_ns != 0);
		counter_hide_success(counter);
	}
	RELEASE(&transmit->is_flying, transmit->is_eager);
	result = call.through_hooks(&call, transmit->post.op, transmit->object,
				    &transmit->post.arguments);
	if (result >= 0) {
		if (transmit->pending && !is_awaited)
			keeping_forget(transmit->pending);
		return result;
	}
	RELEASE(&transmit->is_flying, false);
	if (counter) {
		counter_show_success(counter);
		ORDERED_ADD(&counter->in_transit, back_ns ? -1 : 0);
	}
	if (is_awaited)
		transmit->pending = keeping_take_back(transmit->pending, sequence);
	return result;
}

static void move_on(struct transmit *transmit, uint64_t back_ns)
{
	struct transmit *earlier = stages.returning.last;

	if (transmit->is_eager || (transmit->is_last && !(back_ns && transmit_counter(transmit)))) {
		transmit->due_ns = clock_monotonic();
		if (!transmit->is_eager)
			RELEASE(&transmit->is_flying, true);
		list_insert(&stages.flying, BY_STAGE, stages.flying.last, transmit);
		return;
	}
	if (!back_ns || !transmit_counter(transmit)) {
		transmit_free(transmit);
		return;
	}
	transmit_free_copy(transmit);
	transmit->due_ns = back_ns;
	while (earlier && earlier->due_ns > back_ns)
		earlier = earlier->on[BY_STAGE].previous;
	list_insert(&stages.returning, BY_STAGE, earlier, transmit);
}

/* False if the provider has no room for it. */
static bool post(struct transmit *transmit, uint64_t now)
{
	const uint64_t way_back = transmit->is_round_trip ? schedule_way_back(transmit) : 0;
	const uint64_t back_ns = way_back ? now + way_back : 0;
	int64_t result = hand_to_provider(transmit, back_ns);

	if (result == -FI_EAGAIN) {
		transmit->lane->stalled_ns = now;
		drive_progress(transmit);
		result = hand_to_provider(transmit, back_ns);
	}
	if (result == -FI_EAGAIN)
		return false;
	pause_ns = FIRST_PAUSE_NS;
	if (result < 0) {
		note_refusal(transmit, (int32_t)-result);
		pump_abandon(transmit, FATE_POSTED, (int32_t)-result);
		return true;
	}
	schedule_remove(transmit, FATE_POSTED, now);
	lane_leave(transmit);
	move_on(transmit, back_ns);
	return true;
}

/* Returns whether the provider had no room for one. The lane may be gone afterwards. */
static bool serve(const struct lane *lane, uint64_t *now)
{
	for_each_transmit(transmit, &lane->transmits, BY_LANE) {
		if (transmit->due_ns > *now) {
			due_ns = MIN(due_ns, transmit->due_ns);
			break;
		}
		if (!post(transmit, *now))
			return true;
		*now = clock_monotonic();
	}
	return false;
}

/* A send without an entry has landed once its counter has caught up, which an error prevents. */
static void look_at_flying(uint64_t now)
{
	const struct counter_state *read = NULL;
	const struct cq_state *driven = NULL;
	bool has_caught_up = false;

	for_each_transmit(transmit, &stages.flying, BY_STAGE) {
		struct counter_state *counter = transmit_counter(transmit);

		if (!ACQUIRE(&transmit->is_flying))
			continue;
		if (transmit->to.is_signalled || !transmit->is_eager) {
			if (!driven || transmit->to.cq != driven)
				drive_progress(transmit);
			driven = transmit->to.cq;
			if (!transmit->is_eager && now > transmit->due_ns + LAST_INJECT_NS)
				end_own(transmit, false);
			continue;
		}
		has_caught_up = counter == read ? has_caught_up : counter_catch_up(counter);
		read = counter;
		if (has_caught_up || now > transmit->due_ns + COUNTING_PATIENCE_NS)
			end_own(transmit, false);
	}
}

static void free_landed(void)
{
	if (!__atomic_exchange_n(&has_landed, false, __ATOMIC_ACQUIRE))
		return;
	for_each_transmit(transmit, &stages.flying, BY_STAGE) {
		if (ACQUIRE(&transmit->is_flying))
			continue;
		list_remove(&stages.flying, BY_STAGE, transmit);
		transmit_free(transmit);
		pause_ns = FIRST_PAUSE_NS;
	}
}

void pump_run(void)
{
	KEEP_ERRNO();
	uint64_t now = clock_monotonic();
	const bool is_look = now >= look_ns;
	bool needs_looks = schedule_follow_links(now);

	if (is_look) {
		pause_ns = MIN(2 * pause_ns, LONGEST_PAUSE_NS);
		look_at_flying(now);
	}
	free_landed();
	due_ns = NEVER;
	for (const struct lane *lane = stages.lanes, *next; lane; lane = next) {
		next = lane->next;
		needs_looks |= serve(lane, &now);
	}
	while (stages.returning.first && stages.returning.first->due_ns <= now)
		pump_return(stages.returning.first);
	if (stages.returning.first)
		due_ns = MIN(due_ns, stages.returning.first->due_ns);
	if (needs_looks || stages.flying.first)
		look_ns = MIN(is_look ? NEVER : look_ns, now + pause_ns);
	else
		look_ns = stages.lanes ? now + WATCH_NS : NEVER;
	timer_set(pump_next_ns(), pump_run);
	RELEASE(&pump_has_work, pump_next_ns() != NEVER);
}

void pump_if_due(bool may_linger)
{
	uint64_t now = clock_monotonic();

	if (may_linger && now < due_ns && due_ns - now < LINGER_NS) {
		timer_stand_back(due_ns);
		while (now < due_ns)
			now = clock_monotonic();
	}
	if (now >= pump_next_ns() || RELAXED_LOAD(&has_landed))
		pump_run();
}

void pump_expect(const struct transmit *transmit, uint64_t now)
{
	look_ns = MIN(look_ns, now + (transmit->due_ns == NEVER ? LONGEST_PAUSE_NS : WATCH_NS));
	if (transmit->lane->transmits.first == transmit)
		due_ns = MIN(due_ns, transmit->due_ns);
	RELEASE(&pump_has_work, true);
	timer_set(pump_next_ns(), pump_run);
}
