#include "actions/profile/waiter.h"

#include <sys/param.h>

#include "actions/profile/gaps.h"
#include "actions/profile/spans.h"
#include "actions/profile/timeline.h"
#include "actions/stacks.h"
#include "base/random.h"
#include "objects/peers.h"
#include "results/writer.h"

#define LEAST_ABSENCE_NS (10 * NS_PER_MS)
#define MAX_THREADS 256

static void end_thread(void *area);

struct thread_area waiter_area = { .size = sizeof(struct waiter), .flush = end_thread };

/* The sleep that follows fi_trywait() is in a call that lfi does not see. It was over by @until. */
static void end_sleep(struct waiter *waiter, uint64_t until)
{
	struct thread_chunk *chunk = waiter->chunk;
	uint64_t slept;

	if (!(chunk->flags & THREAD_IS_BLOCKED) || chunk->wait_op != OP_setup_trywait)
		return;
	slept = gaps_cross_sleep(waiter, until, stopwatch_read(&here.thread->stopwatch));
	chunk->flags &= ~THREAD_IS_BLOCKED;
	chunk->waiting_ns += slept;
	timeline_add_waiting(chunk, slept, chunk->called_ns + slept);
	if (wait_ring && slept)
		spans_add(waiter, OP_setup_trywait, chunk->called_ns, chunk->called_ns + slept);
	chunk->called_ns += slept;
	waiter->has_slept = slept > LOOP_NS;
	waiter->unblamed_ns += slept;
	if (waiter->stack)
		RELAXED_ADD(&waiter->stack->waiting_ns, slept);
}

/* At exit this runs for the other threads too, which may be at work. The reader adds a call that
 * blocks. */
__attribute__((no_sanitize("thread"))) static void end_thread(void *area)
{
	struct waiter *waiter = area;

	if (!waiter->chunk || waiter->chunk->ended_ns)
		return;
	if (here.thread && waiter == waiter_of(here.thread))
		end_sleep(waiter, clock_wall());
	waiter->chunk->ended_ns = clock_wall();
	waiter->quick_until_ns = 0;
}

/* Samples come at uneven distances, so that they do not keep step with the program's loop. */
static uint64_t draw_sample_distance(void)
{
	return SAMPLE_NS / 2 + random_mix(here.thread->random += RANDOM_STEP) % SAMPLE_NS;
}

bool waiter_start(struct waiter *waiter)
{
	static uint32_t count;
	struct thread_chunk *chunk = waiter->chunk;
	const struct sighting call = waiter->call;
	const struct thread_chunk fixed = { .started_ns = call.started_ns,
					    .bucket_ns = TIMELINE_LEAST_NS };

	if (likely(chunk && chunk->tid == here.thread->tid))
		return true;
	stacks_prepare();
	RELAXED_ADD(&gaps_thread_count, 1);
	if (!chunk || RELAXED_ADD(&count, 1) < MAX_THREADS)
		chunk = writer_append(CHUNK_THREAD, &fixed, sizeof(fixed), NULL,
				      TIMELINE_BUCKETS * sizeof(struct timeline_bucket));
	*waiter = (struct waiter){ .call = call,
				   .chunk = chunk,
				   .sample_ns = draw_sample_distance() };
	if (!chunk)
		return false;
	chunk->tid = here.thread->tid;
	chunk->flags = 0;
	chunk->ended_ns = chunk->called_ns = chunk->waiting_since_ns = chunk->retried.first_ns = 0;
	return true;
}

static void take_stack(struct waiter *waiter, enum op op, uint64_t now)
{
	waiter->stack = stacks_here(op);
	waiter->chunk->stack = waiter->stack ? waiter->stack->index : 0;
	waiter->chunk->stack_ns = now;
}

/*
 * The stack is sampled each time that the sum of all waiting passes a mark, and gets the time up to
 * that mark. So a wait of any length gets its share, on average.
 */
static void sample(struct waiter *waiter, enum op op, uint64_t now)
{
	const uint64_t left = (waiter->unsampled_ns - waiter->sample_ns) % SAMPLE_NS;
	const uint64_t share = waiter->unsampled_ns - left;

	waiter->unsampled_ns = left;
	waiter->sample_ns = left + draw_sample_distance() * (SAMPLE_NS - left) / SAMPLE_NS;
	waiter->unblamed_ns += share;
	take_stack(waiter, op, now);
	if (waiter->stack)
		RELAXED_ADD(&waiter->stack->waiting_ns, share);
}

/* The unsure time, which lasted until @now, was waiting. */
static void confirm(struct waiter *waiter, enum op op, uint64_t now)
{
	const uint64_t ns = waiter->unsure_ns;

	waiter->unsure_ns = 0;
	waiter->chunk->waiting_ns += ns;
	timeline_add_waiting(waiter->chunk, ns, now);
	waiter->unsampled_ns += ns;
	if (waiter->unsampled_ns >= waiter->sample_ns)
		sample(waiter, op, now);
	if (wait_ring && ns)
		spans_add(waiter, op, now - ns, now);
}

static void note_retry(struct waiter *waiter, enum op op)
{
	const struct sighting *call = &waiter->call;
	struct retried_post *post = &waiter->chunk->retried;
	const uint64_t peer = op_infos[op].traits & OP_RECV
				      ? FI_ADDR_UNSPEC
				      : peers_plain_address(call->object, call->peer);

	if (!post->first_ns || post->op != op || post->peer != peer)
		*post = (struct retried_post){ .first_ns = call->started_ns,
					       .op = op,
					       .channel = (uint16_t)call->object->channel->index,
					       .peer_map = peers_map_number(call->object),
					       .peer = peer };
	post->latest_ns = call->started_ns;
	post->tag = call->tag;
	post->bytes = call->bytes;
}

/* A sample is a part of the wait, and no computing. */
static void leave_own_time(struct waiter *waiter, uint64_t now)
{
	waiter->gap_from_ns = stopwatch_read(&here.thread->stopwatch);
	waiter->unsure_ns = ns_between(now, waiter->gap_from_ns);
}

static void note_vain(struct waiter *waiter, enum op op, uint64_t now)
{
	struct thread_chunk *chunk = waiter->chunk;
	const uint64_t duration = ns_between(waiter->call.started_ns, now);
	/* The poll after the one that ended a wait is still a part of that. */
	const bool drains = waiter->gap_from_ns && waiter->has_found && !waiter->is_in_vain;

	gaps_begin(waiter, duration, now);
	chunk->wait_op = op;
	waiter->quick_until_ns = 0;
	waiter->unsure_ns += duration;
	if (waiter->unsure_ns >= SURE_NS) {
		chunk->waiting_since_ns = chunk->waiting_since_ns ?: now - waiter->unsure_ns;
		waiter->has_found = false;
	} else if (!drains) {
		return;
	}
	confirm(waiter, op, now);
	leave_own_time(waiter, now);
}

static void blame(const struct waiter *waiter, const struct pending_slot *post)
{
	struct awaited_chunk *awaited = post && post->peer_map && waiter->stack
						? stacks_awaited(waiter->stack, post)
						: NULL;

	if (awaited)
		RELAXED_ADD(&awaited->waiting_ns, waiter->unblamed_ns);
}

/* @was_away: the thread has just been off its core, in the library. */
static void note_gain(struct waiter *waiter, enum op op, enum gain gain, bool was_away,
		      uint64_t now)
{
	struct thread_chunk *chunk = waiter->chunk;
	const struct retried_post *retried = &chunk->retried;
	const bool ends_wait = gain == GAIN_FOUND && (waiter->is_in_vain || op_blocks(op));
	/* Some libraries yield once more after the poll that ends a wait. */
	const bool judges_next_gap = (ends_wait && !op_blocks(op)) || waiter->has_read_cpu;

	if (ends_wait)
		waiter->unsure_ns += ns_between(waiter->call.started_ns, now);
	if (ends_wait || was_away || retried->first_ns || chunk->waiting_since_ns)
		confirm(waiter, op, ends_wait ? now : waiter->call.started_ns);
	if (waiter->unblamed_ns && gain == GAIN_FOUND)
		blame(waiter, here.thread->completed);
	else if (waiter->unblamed_ns && retried->first_ns)
		blame(waiter, &(struct pending_slot){ .channel = retried->channel,
						      .peer_map = retried->peer_map,
						      .peer = retried->peer });
	gaps_end_wait(waiter);
	waiter->slow_gaps = waiter->slow_run = 0;
	waiter->has_computed &= gain != GAIN_FOUND;
	if (gain == GAIN_POSTED)
		chunk->retried.first_ns = 0;
	waiter->bucket = timeline_at(chunk, now, &waiter->quick_until_ns);
	waiter->quick_until_ns = retried->first_ns || judges_next_gap
					 ? 0
					 : MIN(waiter->quick_until_ns, now + LEAST_ABSENCE_NS);
	if (ends_wait && judges_next_gap)
		leave_own_time(waiter, now);
	else if (judges_next_gap)
		waiter->gap_from_ns = now;
	waiter->call.started_ns = now;
	waiter_pass(waiter, op_infos[op].traits);
}

static void note_absence(struct waiter *waiter)
{
	struct thread_chunk *chunk = waiter->chunk;
	const uint64_t absence = ns_between(chunk->called_ns, waiter->call.started_ns);

	if (chunk->called_ns && absence > MAX(LEAST_ABSENCE_NS, chunk->longest_absence_ns) &&
	    !(chunk->flags & THREAD_IS_BLOCKED))
		chunk->longest_absence_ns = absence;
}

void waiter_note(struct waiter *waiter, enum op op, enum gain gain)
{
	const uint64_t now = stopwatch_read(&here.thread->stopwatch);
	struct thread_chunk *chunk = waiter->chunk;
	const uint64_t lead_ns = ns_between(chunk->called_ns, waiter->call.started_ns);
	bool was_away = false;

	/* The exit has counted this wait, and may end the thread before it is counted again. */
	if ((chunk->flags & THREAD_IS_BLOCKED) && chunk->ended_ns &&
	    chunk->ended_ns >= chunk->called_ns)
		return;
	waiter->has_read_cpu = false;
	end_sleep(waiter, waiter->call.started_ns);
	note_absence(waiter);
	if (waiter->gap_from_ns)
		was_away = gaps_cross(waiter, now);
	else if (lead_ns <= STEP_NS) /* a wait begins with the post that it is for */
		waiter->unsure_ns = lead_ns;
	if (chunk->flags & THREAD_IS_BLOCKED)
		waiter->has_slept = now - chunk->called_ns > LOOP_NS;
	chunk->flags &= ~THREAD_IS_BLOCKED;
	chunk->called_ns = now;
	if (gain == GAIN_REFUSED) {
		waiter->has_found = false;
		note_retry(waiter, op);
	}
	if (gain <= GAIN_REFUSED)
		note_vain(waiter, op, now);
	else
		note_gain(waiter, op, gain, was_away, now);
	here.thread->completed = NULL;
}

/* MPICH yields once more before it returns, which no later call could tell from the computing. */
void waiter_note_yield(struct waiter *waiter, uint64_t started_ns)
{
	const uint64_t now = stopwatch_read(&here.thread->stopwatch);

	if (waiter->is_in_vain || started_ns - waiter->chunk->called_ns > SLOW_LOOP_NS)
		return;
	waiter->unsure_ns += ns_between(started_ns, now);
	waiter->cpu_read_ns += ns_between(started_ns, now);
	confirm(waiter, OP_cq_read, now);
	waiter->unblamed_ns = 0;
	if (waiter->gap_from_ns)
		leave_own_time(waiter, now);
}

void waiter_leave(struct waiter *waiter)
{
	end_sleep(waiter, waiter->call.started_ns);
	gaps_end_wait(waiter);
	waiter->chunk->flags = 0;
}

/*
 * A call that never returns must have left its stack. A thread whose calls find something at once
 * has better things to do than to unwind, and is taken to be where it was if the depth is the same.
 */
void waiter_block(struct waiter *waiter, enum op op, const void *caller)
{
	const uintptr_t blocker = (uintptr_t)caller ^ (uintptr_t)__builtin_frame_address(0);
	struct thread_chunk *chunk = waiter->chunk;
	const uint64_t now = waiter->call.started_ns;

	end_sleep(waiter, now);
	note_absence(waiter);
	/* Afterwards, the sleep could not be told from the gap before it. */
	if (waiter->gap_from_ns && waiter->gap_from_ns < now)
		gaps_cross(waiter, now);
	if (waiter->gap_from_ns)
		waiter->gap_from_ns = MAX(waiter->gap_from_ns, now);
	if (waiter->has_slept || blocker != waiter->blocker || now - chunk->stack_ns > SAMPLE_NS)
		take_stack(waiter, op, now);
	waiter->blocker = blocker;
	waiter->quick_until_ns = 0;
	waiter->has_found = false;
	waiter->has_computed = false;
	chunk->stack_ns = MAX(chunk->stack_ns, chunk->progressed_ns);
	chunk->wait_op = op;
	chunk->called_ns = now;
	chunk->waiting_since_ns = chunk->waiting_since_ns ?: now;
	chunk->flags |= THREAD_IS_BLOCKED;
}
