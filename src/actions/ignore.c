/* The `ignore` action. */
#include "actions/action.h"

static struct needs ignore_needs(const struct rule *rule)
{
	(void)rule;
	return (struct needs){ NEED_HIDING, 0 };
}

static enum verdict ignore_before(struct live_rule *rule, struct call *call)
{
	(void)rule;
	(void)call;
	return VERDICT_IGNORE;
}

const struct action ignore_action = {
	.name = "ignore",
	.needs = ignore_needs,
	.before = ignore_before,
};
