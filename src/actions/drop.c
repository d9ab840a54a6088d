/* The `drop` action. */
#include "actions/action.h"

/* A read that seemed to succeed would leave the program with data that nobody sent. */
static bool can_drop(const struct rule *rule, enum op op)
{
	return op_infos[op].traits & (OP_SEND | OP_WRITE | (rule->completes ? 0 : OP_READ));
}

static enum verdict drop_before(struct live_rule *live, struct call *call)
{
	if (!rule_is_overruled(live, call)) {
		call->fault->is_withheld = true;
		call->fault->never_completes = !live->rule->completes;
	}
	return VERDICT_PASS;
}

static struct needs drop_needs(const struct rule *rule)
{
	(void)rule;
	return (struct needs){
		NEED_SHIMS | NEED_FAULT | NEED_FOLLOWING | NEED_ALTERING | NEED_WITHHOLDING, 0
	};
}

const struct action drop_action = {
	.name = "drop",
	.options = " completes ",
	.needs = drop_needs,
	.works_on = can_drop,
	.before = drop_before,
};
