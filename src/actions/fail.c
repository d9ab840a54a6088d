#include "actions/action.h"
#include "actions/call.h"

static bool can_fail(const struct rule *rule, enum op op)
{
	if (rule->via == VIA_COMPLETION)
		return op_infos[op].traits & OP_POST;
	return !(op_infos[op].traits & OP_INFALLIBLE);
}

static enum verdict fail_before(struct live_rule *live, struct call *call)
{
	if (call->answered_by)
		return VERDICT_PASS;
	if (live->rule->via == VIA_COMPLETION) {
		if (call->fate.kind == FATE_NORMAL) {
			call->fate.kind = FATE_FAILS;
			call->fate.failed_by = live;
			call->fate.error = live->rule->error;
		}
		return VERDICT_PASS;
	}
	call->result = -(int64_t)live->rule->error;
	call->marks |= MARK_INJECTED;
	return VERDICT_ANSWER;
}

const struct action fail_action = {
	.name = "fail-inject",
	.alias = "fail",
	.is_fault = true,
	.works_on = can_fail,
	.before = fail_before,
};
