#include "actions/action.h"
#include "actions/call.h"

static bool can_fail(const struct rule *rule, enum op op)
{
	(void)rule;
	return !(op_infos[op].traits & OP_INFALLIBLE);
}

static enum verdict fail_before(struct live_rule *live, struct call *call)
{
	if (call->answered_by)
		return VERDICT_PASS;
	call->result = -(int64_t)live->rule->error;
	call->marks |= MARK_INJECTED;
	return VERDICT_ANSWER;
}

const struct action fail_action = {
	.name = "fail-inject",
	.alias = "fail",
	.help = "return an error",
	.is_fault = true,
	.works_on = can_fail,
	.before = fail_before,
};
