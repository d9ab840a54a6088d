#include "runtime/stopwatch.h"

#include <string.h>

#include "base/clock.h"
#include "runtime/lock.h"
#include "runtime/proc.h"

#define WINDOW_NS NS_PER_MS
#define LONGEST_BASE_NS NS_PER_S
/* A reading that took longer was interrupted, and says little about the counter. */
#define SHARP_TICKS 2000

static bool is_started;
static bool trusts_ticks;

/* The kernel has tested whether the counter is steady and the same on all cores. */
static void start(void)
{
	KEEP_ERRNO();
	RESULTS_LOCKED();
	char source[32];

	if (is_started)
		return;
	proc_read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
		       sizeof(source));
	trusts_ticks = !strcmp(source, ARCH_TICKS_CLOCKSOURCE "\n");
	RELEASE(&is_started, true);
}

/* By the monotonic clock, since a step of the wall clock says nothing about the rate. */
static void calibrate(struct stopwatch *watch, uint64_t monotonic_ns)
{
	const uint64_t base_ns = monotonic_ns - watch->base_ns;
	const uint64_t base_ticks = watch->ticks - watch->base_ticks;
	const bool has_base = watch->base_ns && watch->ticks > watch->base_ticks;

	if (has_base && base_ns >= WINDOW_NS) {
		const double ns_per_tick = (double)base_ns / (double)base_ticks;

		watch->scale = (uint64_t)(ns_per_tick * 0x1p32);
		watch->window = (uint64_t)((double)WINDOW_NS / ns_per_tick);
	}
	if (!has_base || base_ns > LONGEST_BASE_NS) {
		watch->base_ticks = watch->ticks;
		watch->base_ns = monotonic_ns;
	}
}

uint64_t stopwatch_set(struct stopwatch *watch)
{
	uint64_t before, took, monotonic_ns;

	if (!ACQUIRE(&is_started))
		start();
	before = arch_ticks();
	monotonic_ns = clock_monotonic();
	watch->ns = clock_wall();
	took = arch_ticks() - before;
	watch->ticks = before + took * 3 / 4;
	watch->window = 0;
	if (trusts_ticks && took < SHARP_TICKS)
		calibrate(watch, monotonic_ns);
	return watch->ns;
}

uint64_t stopwatch_ticks_soon(void)
{
	if (!ACQUIRE(&is_started))
		start();
	return trusts_ticks
		       ? arch_ticks() + ARCH_LEAST_TICKS_PER_MS * (STOPWATCH_SOON_NS / NS_PER_MS)
		       : 0;
}
