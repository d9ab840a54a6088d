#include "actions/action.h"

#include "actions/log.h"

struct process_facts this_process = { .host = "", .rank = -1, .start_folder = "." };

static enum verdict ignore_before(struct live_rule *rule, struct call *call)
{
	(void)rule;
	(void)call;
	return VERDICT_IGNORE;
}

static const struct action ignore_action = {
	.name = "ignore",
	.before = ignore_before,
};

/* Consumers take the op's own arguments, so it is src/fabric/ that calls them. */
static const struct action hook_action = {
	.name = "hook",
};

const struct action *const actions[ACTION_ID_COUNT] = {
	[ACTION_COUNT] = &count_action,	  [ACTION_LOG] = &log_action,
	[ACTION_DELAY] = &delay_action,	  [ACTION_FAIL] = &fail_action,
	[ACTION_DROP] = &drop_action,	  [ACTION_RECORD] = &record_action,
	[ACTION_TRACK] = &track_action,	  [ACTION_HOOK] = &hook_action,
	[ACTION_IGNORE] = &ignore_action,
};

bool rule_is_fault(const struct rule *rule)
{
	for (enum action_id id = 0; id < ACTION_ID_COUNT; id++) {
		if (rule_has(rule, id) && actions[id]->is_fault)
			return true;
	}
	return false;
}
