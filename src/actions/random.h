/* The seeded choices of a rule. */
#ifndef LFI_ACTIONS_RANDOM_H
#define LFI_ACTIONS_RANDOM_H

#include "actions/rule.h"
#include "base/random.h"
#include "runtime/facts.h"

/* Users rely on a seed failing the same calls in every release, so these three must not change. */
static inline uint64_t random_stream(const struct rule *rule)
{
	const uint64_t place = (uint64_t)(uint32_t)this_process.rank << 32 | rule->index;

	return random_mix(random_mix(rule->seed + RANDOM_STEP) ^ place);
}

static inline uint64_t random_at(uint64_t stream, uint64_t ordinal)
{
	return random_mix(stream + ordinal * RANDOM_STEP);
}

/* Spread evenly from @mean - @jitter to @mean + @jitter. `lfi set` may leave the jitter larger. */
static inline uint64_t random_around(const struct rule *rule, uint64_t ordinal, uint64_t mean,
				     uint64_t jitter)
{
	const uint64_t spread = jitter < mean ? jitter : mean;

	return mean - spread + random_at(~random_stream(rule), ordinal) % (2 * spread + 1);
}

/*
 * How many trials fail before one succeeds with @probability. It searches among the powers of the
 * chance to fail, since log() is in another library, and rounds differently from one to the next.
 */
static inline uint64_t random_gap(uint64_t random, double probability)
{
	const double uniform = (double)((random >> 11) + 1) * 0x1p-53;
	double powers[48] = { 1 - probability }, all_fail = 1;
	uint64_t gap = 0;
	size_t count = 1;

	for (; count < ARRAY_SIZE(powers) && powers[count - 1] >= uniform; count++)
		powers[count] = powers[count - 1] * powers[count - 1];
	while (count--) {
		if (all_fail * powers[count] >= uniform) {
			all_fail *= powers[count];
			gap += BIT(count);
		}
	}
	return gap;
}

#endif
