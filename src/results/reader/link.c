#include "results/reader/link.h"

#include <sys/param.h>

#include "base/clock.h"

void link_figures_add(struct link_chunk *sum, const struct link_chunk *more)
{
	sum->held += more->held;
	sum->held_bytes += more->held_bytes;
	sum->posted += more->posted;
	sum->posted_bytes += more->posted_bytes;
	sum->cancelled += more->cancelled;
	sum->discarded += more->discarded;
	sum->refused += more->refused;
	sum->timed += more->timed;
	sum->asked_ns += more->asked_ns;
	sum->achieved_ns += more->achieved_ns;
	sum->max_ns = MAX(sum->max_ns, more->max_ns);
	sum->rated_bytes += more->rated_bytes;
	sum->rated_asked_ns += more->rated_asked_ns;
	sum->rated_achieved_ns += more->rated_achieved_ns;
	sum->waited_for_up += more->waited_for_up;
	sum->down_max_ns = MAX(sum->down_max_ns, more->down_max_ns);
}

uint64_t link_asked_latency(const struct link_chunk *link, const struct tuning *tuning)
{
	return link->timed ? link->asked_ns / link->timed : tuning->latency_ns;
}

uint64_t link_mean_latency(const struct link_chunk *link)
{
	return link->timed ? link->achieved_ns / link->timed : 0;
}

/* The rate for a time in nanoseconds, or the time for a rate. */
static uint64_t bits_over(uint64_t bytes, uint64_t divisor)
{
	const double quotient = divisor ? (double)bytes * 8 * NS_PER_S / (double)divisor : 0;

	return quotient < (double)INT64_MAX ? (uint64_t)quotient : INT64_MAX;
}

uint64_t link_asked_rate(const struct link_chunk *link, const struct tuning *tuning)
{
	const uint64_t expected_ns = bits_over(link->rated_bytes, tuning->rate);
	const uint64_t asked_ns = link->rated_asked_ns;

	/* The time of each transmit was rounded to a nanosecond. */
	if (!asked_ns || MAX(expected_ns, asked_ns) - MIN(expected_ns, asked_ns) <= link->posted)
		return tuning->rate;
	return bits_over(link->rated_bytes, asked_ns);
}

uint64_t link_achieved_rate(const struct link_chunk *link)
{
	return bits_over(link->rated_bytes, link->rated_achieved_ns);
}

uint64_t link_escapes(const uint64_t misses[MISS_COUNT])
{
	return misses[MISS_TRIGGERED] + misses[MISS_COLLECTIVE] + misses[MISS_DEVICE] +
	       misses[MISS_NO_COPY];
}
