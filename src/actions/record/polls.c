#include "actions/record/polls.h"

#include "base/clock.h"

/* Libraries poll once more after a completion, and then the program computes. */
#define LONGEST_FIRST_GAP_NS (15 * NS_PER_US)
/* Enough for a thread that has lost its core. */
#define LONGEST_GAP_NS (20 * NS_PER_MS)
#define SHORTEST_RUN_NS (50 * NS_PER_US)

static void add_call(struct poll_run *run, const struct call *call)
{
	const uint64_t gap = ns_between(run->last_ns, call->started_ns);
	const bool is_new = !run->calls || run->tid != call->thread->tid;

	if (is_new || gap > (run->calls == 1 ? LONGEST_FIRST_GAP_NS : LONGEST_GAP_NS)) {
		run->first_ns = call->started_ns;
		run->tid = call->thread->tid;
		run->op = call->op;
		run->is_kept = false;
	}
	/* A retry or a probe says more than the polls between. */
	if (op_infos[call->op].traits & OP_POST)
		run->op = call->op;
	run->calls++;
	run->last_ns = call->started_ns;
}

static void keep(struct poll_run *run, uint64_t end_ns)
{
	if (run->is_kept)
		waits_extend(&run->wait, end_ns);
	else
		waits_begin(&run->wait, run->op, 0, run->first_ns, end_ns);
	run->is_kept = true;
}

/* Any other call shows that the program had stopped waiting, and has computed since. */
static bool ends_run(const struct poll_run *run, enum op op)
{
	return run->calls && (op == run->op || op_infos[op].family == FAMILY_cq);
}

static bool is_ours(const struct call *call)
{
	return wait_ring && !(call->observations & OBSERVE_WAITING);
}

void polls_note_blocking(struct poll_run *run, const struct call *call)
{
	if (!is_ours(call) || !call_field(call, FIELD_timeout))
		return;
	add_call(run, call);
	run->is_blocked = true;
	keep(run, WAIT_IS_BLOCKED);
}

void polls_note(struct poll_run *run, const struct call *call, bool was_in_vain)
{
	if (!is_ours(call)) {
		run->calls = 1;
	} else if (run->is_blocked && run->tid == call->thread->tid) {
		run->last_ns = stopwatch_read(&call->thread->stopwatch);
		keep(run, run->last_ns);
	} else if (was_in_vain || ends_run(run, call->op)) {
		add_call(run, call);
		if (run->is_kept || ns_between(run->first_ns, run->last_ns) >= SHORTEST_RUN_NS)
			keep(run, run->last_ns);
	}
	run->is_blocked = false;
	if (!was_in_vain)
		run->calls = 0;
}
