#include "actions/action.h"

static bool can_fail(const struct rule *rule, enum op op)
{
	(void)rule;
	return !(op_infos[op].traits & OP_INFALLIBLE);
}

const struct action *const actions[ACTION_ID_COUNT] = {
	[ACTION_COUNT] = &(const struct action){ .name = "count" },
	[ACTION_LOG] = &(const struct action){ .name = "log" },
	[ACTION_DELAY] = &(const struct action){ .name = "delay", .is_fault = true },
	[ACTION_FAIL] = &(const struct action){ .name = "fail-inject",
						.alias = "fail",
						.is_fault = true,
						.works_on = can_fail },
	[ACTION_IGNORE] = &(const struct action){ .name = "ignore" },
};
