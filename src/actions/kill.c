/* The `kill` action. */
#include <pthread.h>

#include "actions/action.h"
#include "base/compat.h"
#include "base/say.h"

/* To this thread if it takes the signal, so that a handler or a core dump shows the call. */
static enum verdict kill_before(struct live_rule *live, struct call *call)
{
	KEEP_ERRNO();
	const int number = live->rule->signal;
	sigset_t blocked;

	/* A process that survives the signal gets it once, however often the call is retried. */
	if (call->is_firing_again)
		return VERDICT_PASS;
	say("rule '%s' sends SIG%s to %s (pid %d) at %s", live->rule->name, sigabbrev_np(number),
	    program_invocation_short_name, getpid(), op_infos[call->op].name);
	RELEASE(&live->state->signal, (uint64_t)number);
	if (!pthread_sigmask(SIG_BLOCK, NULL, &blocked) && sigismember(&blocked, number))
		kill(getpid(), number);
	else
		raise(number);
	return VERDICT_PASS;
}

static struct needs kill_needs(const struct rule *rule)
{
	(void)rule;
	return (struct needs){ NEED_SHIMS | NEED_FAULT, 0 };
}

const struct action kill_action = {
	.name = "kill",
	.options = " signal ",
	.needs = kill_needs,
	.before = kill_before,
};
