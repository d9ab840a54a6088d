/* The `link` action. It only names its rule on the call; turns.h takes it from there. */
#include <stdlib.h>

#include "actions/link/lanes.h"
#include "actions/link/pump.h"
#include "actions/link/settle.h"
#include "actions/link/timer.h"
#include "actions/trigger.h"
#include "base/clock.h"
#include "results/writer.h"
#include "runtime/facts.h"
#include "runtime/fork.h"
#include "runtime/lock.h"

/* Nothing would deliver what the exit handlers after lfi's leave with a link. */
static bool is_exiting;

/*
 * It runs before any destructor, since libfabric's unloads the providers. The caller may be a
 * signal handler that has interrupted a call, or a child that was made without fork()'s handlers.
 */
static void finish(void)
{
	KEEP_ERRNO();

	if (lock_is_mine(LOCK_LINK) || this_process.pid != getpid())
		return;
	HOLD(LOCK_LINK);

	RELAXED_STORE(&is_exiting, true);
	if (pump_is_busy() && !is_inside_a_shim() && (here.thread || thread_adopt())) {
		here.mark = INSIDE;
		settle_at_exit();
		here.mark = OUTSIDE;
	}
	timer_forbid();
}

static void watch_exit(void)
{
	static bool is_watched;

	if (!RELAXED_LOAD(&is_watched) && !__atomic_test_and_set(&is_watched, __ATOMIC_RELAXED) &&
	    atexit(finish))
		complain_of_memory();
}

static enum verdict link_before(struct live_rule *live, struct call *call)
{
	if ((!live->rule->reorders && tuning_is_perfect(&live->state->tuning)) ||
	    RELAXED_LOAD(&is_exiting))
		return VERDICT_PASS;
	if (op_infos[call->op].traits & OP_COLLECTIVE) {
		rule_note_miss(live, MISS_COLLECTIVE);
	} else if (call->link_count == MAX_LINKS) {
		rule_note_miss(live, MISS_MANY_LINKS);
	} else {
		call->linked_ns = call->linked_ns ?: clock_monotonic();
		call->links[call->link_count++] = live;
		watch_exit();
	}
	return VERDICT_PASS;
}

static void link_prepare(const struct rule *rule)
{
	if (!rule->has_thread)
		timer_forbid();
}

/* The parent sends what is kept. */
static void leave_parent(void)
{
	while (stages.returning.first)
		pump_return(stages.returning.first);
	lanes_leave_parent();
	schedule_leave_parent();
	timer_leave_parent();
	pump_run();
}

static void link_start(void)
{
	static struct fork_handler handler = { .in_child = leave_parent };

	fork_watch(&handler);
	pump_start();
}

static bool can_link(const struct rule *rule, enum op op)
{
	(void)rule;
	return op_infos[op].traits & (OP_TRANSMIT | OP_COLLECTIVE);
}

static bool transmits(enum op op)
{
	return op_infos[op].traits & OP_TRANSMIT;
}

static struct needs link_needs(const struct rule *rule)
{
	(void)rule;
	return (struct needs){ NEED_SHIMS | NEED_FAULT | NEED_WITHHOLDING | NEED_LINK, 0 };
}

const struct action link_action = {
	.name = "link",
	.options = " latency jitter rate reorder down thread ",
	.needs = link_needs,
	.works_on = can_link,
	.needs_one_of = transmits,
	.start = link_start,
	.prepare = link_prepare,
	.before = link_before,
};
