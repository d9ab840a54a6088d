#include "loader/yielding.h"

#include "actions/profile/profile.h"
#include "intercept/applied.h"
#include "loader/got/got.h"
#include "runtime/lock.h"

static struct got_symbol symbol;
static struct got_set set;

#define REPLACEMENT(index)                                                     \
	static int replace_##index(void)                                       \
	{                                                                      \
		return profile_yield((int (*)(void))got_next(&symbol, index)); \
	}
REPLACEMENT(0)
REPLACEMENT(1)
REPLACEMENT(2)

/* Filled in only when needed, which spares every other process their relocation. */
static void describe(void)
{
	LOCKED();

	if (set.symbols)
		return;
	symbol.name = "sched_yield";
	symbol.replacements[0] = (void *)replace_0;
	symbol.replacements[1] = (void *)replace_1;
	symbol.replacements[2] = (void *)replace_2;
	set = (struct got_set){ .symbols = &symbol, .count = 1 };
}

int yielding_start(void)
{
	for (size_t i = 0; process.matched && i < process.config.rule_count; i++) {
		if (process.applies[i] && (process.rules[i].needs.observations & OBSERVE_WAITING)) {
			describe();
			return got_start(&set);
		}
	}
	return 0;
}

int yielding_stop(void)
{
	return got_is_on(&set) ? got_stop(&set) : 0;
}
