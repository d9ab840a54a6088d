/* The `fail-inject` action. */
#include "actions/action.h"

static bool can_fail(const struct rule *rule, enum op op)
{
	if (rule->via == VIA_COMPLETION)
		return op_infos[op].traits & (rule_is_per_message(rule) ? OP_RECV : OP_POST);
	return !(op_infos[op].traits & OP_INFALLIBLE);
}

static enum verdict fail_before(struct live_rule *live, struct call *call)
{
	if (rule_is_overruled(live, call))
		return VERDICT_PASS;
	if (live->rule->via == VIA_COMPLETION) {
		call->fault->error = live->rule->error;
		call->fault->undelivered = &live->state->undelivered;
		return VERDICT_PASS;
	}
	call->result = -(int64_t)live->rule->error;
	call->marks |= MARK_INJECTED;
	return VERDICT_ANSWER;
}

/* A post with neither a CQ nor a counter has no way to fail later. */
static void fail_after(struct live_rule *live, struct call *call)
{
	if (call->is_unsignalled && call->result >= 0 && call->fault->error &&
	    !(call->marks & MARK_INJECTED))
		rule_note_miss(live, MISS_UNSIGNALLED);
}

static struct needs fail_needs(const struct rule *rule)
{
	const uint32_t means = rule->via == VIA_CALL ? 0 : NEED_FOLLOWING | NEED_ALTERING;

	return (struct needs){ NEED_SHIMS | NEED_FAULT | NEED_WITHHOLDING | means, 0 };
}

const struct action fail_action = {
	.name = "fail-inject",
	.alias = "fail",
	.options = " error via per ",
	.needs = fail_needs,
	.works_on = can_fail,
	.before = fail_before,
	.after = fail_after,
};
