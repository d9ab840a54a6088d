#include "actions/action.h"
#include "actions/call.h"

/* A read that seemed to succeed would leave the program with data that nobody sent. */
static bool can_drop(const struct rule *rule, enum op op)
{
	return op_infos[op].traits & (OP_SEND | OP_WRITE | (rule->completes ? 0 : OP_READ));
}

static enum verdict drop_before(struct live_rule *live, struct call *call)
{
	if (call->fate.kind == FATE_NORMAL)
		call->fate.kind = live->rule->completes ? FATE_DROPPED : FATE_STUCK;
	return VERDICT_PASS;
}

const struct action drop_action = {
	.name = "drop",
	.is_fault = true,
	.works_on = can_drop,
	.before = drop_before,
};
