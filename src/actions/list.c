#include "actions/list.h"

extern const struct action count_action, log_action, delay_action, fail_action, drop_action,
	corrupt_action, link_action, kill_action, record_action, track_action, profile_action,
	validate_action, hook_action, ignore_action, site_counting;

/* clang-format off */
#define ROWS(first) \
	[(first) + ACTION_COUNT] = &count_action,   [(first) + ACTION_LOG] = &log_action, \
	[(first) + ACTION_DELAY] = &delay_action,   [(first) + ACTION_FAIL] = &fail_action, \
	[(first) + ACTION_DROP] = &drop_action,     [(first) + ACTION_RECORD] = &record_action, \
	[(first) + ACTION_TRACK] = &track_action,   [(first) + ACTION_PROFILE] = &profile_action, \
	[(first) + ACTION_HOOK] = &hook_action,     [(first) + ACTION_IGNORE] = &ignore_action, \
	[(first) + ACTION_KILL] = &kill_action,     [(first) + ACTION_LINK] = &link_action, \
	[(first) + ACTION_CORRUPT] = &corrupt_action, [(first) + ACTION_VALIDATE] = &validate_action
/* clang-format on */

const struct action *const actions[ACTION_ID_COUNT] = { ROWS(0) };
const struct action *const observers[1 + ACTION_ID_COUNT] = { &site_counting, ROWS(1) };

struct needs rule_needs(const struct rule *rule)
{
	struct needs all = { rule->conditions & IF_ADDRESS ? NEED_PEER_NAMES : 0, 0 };

	for (uint32_t set = rule->actions; set; set &= set - 1) {
		const enum action_id id = __builtin_ctz(set);
		const struct needs own = actions[id]->needs(rule);

		all.flags |=
			own.flags | (actions[id]->before || actions[id]->after ? NEED_TURN : 0);
		all.observations |= own.observations & ~OBSERVE_END;
		all.observations |= (own.observations & OBSERVE_END) << id;
	}
	return all;
}

bool rule_only_observes(const struct rule *rule)
{
	const struct needs needs = rule_needs(rule);

	return needs.observations && !(needs.flags & NEED_TURN) && !rule->conditions;
}

bool rule_is_static(const struct rule *rule)
{
	return !rule->conditions && !rule_has_need(rule, NEED_SHIMS);
}

uint32_t observations_of_use(enum op op)
{
	uint32_t useful =
		OBSERVE_COUNT | OBSERVE_DETAILS | OBSERVE_WAITING |
		(op < FIRST_MEMORY_OP ? OBSERVE_SITE : 0) |
		(op_completes(op) || op_infos[op].family == FAMILY_mr ? OBSERVE_PENDING : 0);

	for (enum action_id id = 0; id < ACTION_ID_COUNT; id++) {
		if (!actions[id]->observes || actions[id]->observes(op))
			useful |= (uint32_t)OBSERVE_END << id;
	}
	return useful;
}

uint32_t actions_with_option(const char *name)
{
	const size_t length = strlen(name);
	uint32_t set = 0;

	for (enum action_id id = 0; id < ACTION_ID_COUNT; id++) {
		const char *found =
			actions[id]->options ? strstr(actions[id]->options, name) : NULL;

		if (found && found[-1] == ' ' && found[length] == ' ')
			set |= BIT(id);
	}
	return set;
}

uint32_t actions_requiring_option(const char *name)
{
	uint32_t set = 0;

	for (enum action_id id = 0; id < ACTION_ID_COUNT; id++) {
		if (actions[id]->required_option && !strcmp(actions[id]->required_option, name))
			set |= BIT(id);
	}
	return set;
}
