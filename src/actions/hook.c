/* The `hook` action. Consumers take the op's own arguments, so src/intercept/ calls them. */
#include "actions/action.h"

static struct needs hook_needs(const struct rule *rule)
{
	(void)rule;
	return (struct needs){ NEED_HOOKS, 0 };
}

const struct action hook_action = {
	.name = "hook",
	.options = " plugin ",
	.needs = hook_needs,
};
