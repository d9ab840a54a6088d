/*
 * The actions that only watch. Each asks for something, which is done once when the call has ended,
 * however many rules have asked.
 */
#include "actions/action.h"
#include "actions/thread.h"

uint32_t rule_observations(const struct rule *rule)
{
	const uint32_t asked = (rule_has(rule, ACTION_COUNT) ? OBSERVE_COUNT : 0) |
			       (rule->by_peer ? OBSERVE_PEER : 0) |
			       (rule_has(rule, ACTION_RECORD) ? OBSERVE_RECORD : 0) |
			       (rule_has(rule, ACTION_TRACK) ? OBSERVE_TRACK : 0);

	return asked ? asked | OBSERVE_COUNT : 0;
}

static enum verdict observe(struct live_rule *live, struct call *call)
{
	call_observe(call, rule_observations(live->rule));
	return VERDICT_PASS;
}

/* For regions and memory, `track` looks for what is unmapped while it is registered. */
static bool can_track(enum op op)
{
	return op_completes(op) || op_infos[op].family == FAMILY_mr ||
	       op_infos[op].family == FAMILY_mem;
}

const struct action count_action = {
	.name = "count",
	.before = observe,
};

const struct action record_action = {
	.name = "record",
	.before = observe,
};

const struct action track_action = {
	.name = "track",
	.needs_one_of = can_track,
	.before = observe,
};
