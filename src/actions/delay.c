#include <sys/syscall.h>
#include <unistd.h>

#include "actions/action.h"
#include "actions/random.h"
#include "actions/thread.h"
#include "base/clock.h"

/* A sleep overshoots by the timer slack and a wake-up, so the end of a delay is spun. */
#define SPIN_NS (200 * NS_PER_US)

static uint64_t draw_time(const struct rule *rule, struct thread *thread)
{
	if (!rule->jitter_ns)
		return rule->time_ns;
	return rule->time_ns - rule->jitter_ns +
	       random_at(~random_stream(rule), thread->random++) % (2 * rule->jitter_ns + 1);
}

/* Not clock_nanosleep(), which would make the call a cancellation point. */
static void sleep_until(uint64_t deadline)
{
	KEEP_ERRNO();
	const struct timespec until = { (time_t)(deadline / NS_PER_S),
					(long)(deadline % NS_PER_S) };

	syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static enum verdict delay_before(struct live_rule *live, struct call *call)
{
	const uint64_t start = clock_monotonic();
	const uint64_t time = draw_time(live->rule, call->thread);

	for (uint64_t passed = 0; passed < time; passed = clock_monotonic() - start) {
		if (time - passed > SPIN_NS)
			sleep_until(start + time - SPIN_NS);
	}
	call->marks |= MARK_DELAYED;
	return VERDICT_PASS;
}

const struct action delay_action = {
	.name = "delay",
	.help = "stall the caller",
	.is_fault = true,
	.before = delay_before,
};
