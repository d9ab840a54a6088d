/* The `delay` action. */
#include <sys/syscall.h>
#include <unistd.h>

#include "actions/action.h"
#include "actions/random.h"
#include "base/clock.h"
#include "results/writer.h"
#include "runtime/lock.h"

/* A sleep overshoots by the timer slack and a wake-up, so the end of a delay is spun. */
#define SPIN_NS (200 * NS_PER_US)

static uint64_t draw_time(const struct live_rule *live, struct thread *thread)
{
	const uint64_t time = RELAXED_LOAD(&live->state->tuning.time_ns);
	const uint64_t jitter = RELAXED_LOAD(&live->state->tuning.jitter_ns);

	return jitter ? random_around(live->rule, thread->random++, time, jitter) : time;
}

/* Not clock_nanosleep(), which would make the call a cancellation point. */
static void sleep_until(uint64_t deadline)
{
	KEEP_ERRNO();
	const struct timespec until = { (time_t)(deadline / NS_PER_S),
					(long)(deadline % NS_PER_S) };

	syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static struct delays_chunk *delays_of(struct live_rule *live)
{
	RESULTS_LOCKED();
	const struct delays_chunk fixed = { .rule = live->rule->index,
					    .asked_ns = live->rule->tuning.time_ns };

	if (!live->delays)
		RELEASE(&live->delays, writer_append(CHUNK_DELAYS, &fixed, sizeof(fixed), NULL,
						     sizeof(uint64_t) * (size_t)TIME_BUCKETS));
	return live->delays;
}

/* Notes how long one delay really was. */
static void delay_achieved(struct live_rule *live, uint64_t ns)
{
	struct delays_chunk *delays = ACQUIRE(&live->delays);

	if (!delays)
		delays = delays_of(live);
	if (!delays)
		return;
	RELAXED_ADD((uint64_t *)(delays + 1) + time_bucket(ns), 1);
	RELAXED_ADD(&delays->total_ns, ns);
	raise_to(&delays->max_ns, ns);
}

/* Both return how long it took. */
static uint64_t stall_long(uint64_t time)
{
	const uint64_t start = clock_monotonic();
	uint64_t passed = 0;

	for (; passed < time; passed = clock_monotonic() - start) {
		if (time - passed > SPIN_NS)
			sleep_until(start + time - SPIN_NS);
	}
	return passed;
}

/* From the call's start, so that lfi's own work so far is part of the time. */
static uint64_t stall_briefly(uint64_t time, struct call *call)
{
	struct stopwatch *watch = &call->thread->stopwatch;
	const uint64_t start =
		call->marks & MARK_DELAYED ? stopwatch_read(watch) : call->started_ns;
	uint64_t now;

	do
		now = stopwatch_read(watch);
	while (now < start + time && now + SPIN_NS > start); /* or the clock was set back */
	return ns_between(start, now);
}

static void stall(struct live_rule *live, struct call *call)
{
	const uint64_t time = draw_time(live, call->thread);

	delay_achieved(live, time > SPIN_NS ? stall_long(time) : stall_briefly(time, call));
}

static enum verdict delay_before(struct live_rule *live, struct call *call)
{
	if (live->rule->via == VIA_CALL) {
		/* when=1 means one stall, however often that call has to be retried. */
		if (call->is_firing_again && (live->rule->conditions & BY_NUMBER))
			return VERDICT_PASS;
		stall(live, call);
		call->marks |= MARK_DELAYED;
	} else {
		call->fault->hold_ns += draw_time(live, call->thread);
		call->fault->note_hold = delay_achieved;
		call->fault->held_by = live;
	}
	return VERDICT_PASS;
}

static void delay_after(struct live_rule *live, struct call *call)
{
	if (live->rule->via == VIA_COMPLETION && call->is_unsignalled && call->result >= 0)
		rule_note_miss(live, MISS_UNSIGNALLED);
}

static bool can_delay(const struct rule *rule, enum op op)
{
	if (rule_is_per_message(rule))
		return op_infos[op].traits & OP_RECV;
	return rule->via == VIA_CALL || op_completes(op);
}

static struct needs delay_needs(const struct rule *rule)
{
	const uint32_t means =
		rule->via == VIA_CALL ? NEED_STALLING : NEED_FOLLOWING | NEED_ALTERING;

	return (struct needs){ NEED_SHIMS | NEED_FAULT | NEED_TIME | means, 0 };
}

const struct action delay_action = {
	.name = "delay",
	.options = " time jitter via per ",
	.required_option = "time",
	.needs = delay_needs,
	.works_on = can_delay,
	.before = delay_before,
	.after = delay_after,
};
