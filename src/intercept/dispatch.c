#include "intercept/dispatch.h"

#include "actions/count.h"
#include "actions/link/turns.h"
#include "actions/list.h"
#include "actions/trigger.h"
#include "base/unwind.h"
#include "intercept/consumers.h"
#include "intercept/handlers.h"
#include "intercept/hooks.h"
#include "intercept/origin.h"
#include "intercept/plans.h"
#include "intercept/publish.h"
#include "intercept/sparing.h"
#include "objects/error_notes.h"
#include "pending/posting.h"
#include "results/writer.h"

/* enum ticket, for each rule of the call in progress. */
static struct thread_area tickets_area = { .size = MAX_RULES };

void dispatch_init(void)
{
	thread_area_add(&tickets_area);
}

/* False if the call is nested in another. */
static bool enter(void)
{
	if (is_inside_a_shim())
		return false;
	if (unlikely(!here.thread)) {
		publish_if_forked();
		if (!thread_adopt())
			complain_of_memory();
	}
	here.mark = here.thread ? INSIDE : OUTSIDE;
	return here.thread;
}

static void leave(void *unused)
{
	(void)unused;
	here.hooked = NULL;
	here.mark = OUTSIDE;
}

/* A call that opens something from an fi_info belongs to the channel that it asks for. */
static const struct channel_plans *plans_for(const struct call *call)
{
	struct channel_plans *own = (struct channel_plans *)ACQUIRE(&call->object->channel);
	struct channel_plans *asked;

	if (likely(!op_has_field(call->op, FIELD_type)) || call->op == OP_getinfo)
		return own;
	asked = plans_under(own, call_field(call, FIELD_type),
			    (const char *)call_field(call, FIELD_domain));
	return channel_use(asked) ? asked : own;
}

static void observe(struct call *call, uint32_t observations)
{
	call->observations |= observations;
	if (observations & (OBSERVE_DETAILS | OBSERVE_PENDING | OBSERVE_WAITING))
		call_note_start(call);
}

/* The rule has fired. */
static enum verdict take_turn(struct live_rule *live, struct call *call, const struct plan *plan)
{
	enum verdict outcome = VERDICT_PASS;

	if (live->needs.flags & NEED_FAULT)
		origin_note(live, call->op);
	observe(call, live->needs.observations & plan->of_use);
	for_each_action(action, live->rule->actions)
	{
		const enum verdict verdict =
			action->before ? action->before(live, call) : VERDICT_PASS;

		if (verdict != VERDICT_PASS)
			outcome = verdict;
	}
	if (outcome == VERDICT_ANSWER)
		call->answered_by = live;
	if (live->needs.flags & NEED_HOOKS)
		call->hooks |= plan->hooks & consumers_of_rule(live->rule, consumer_count());
	return outcome;
}

static bool alters_receive(const struct live_rule *live, const struct call *call)
{
	return (live->needs.flags & NEED_ALTERING) && (op_infos[call->op].traits & OP_RECV);
}

/* Returns how many of the plan's rules have seen the call. */
static uint32_t run_rules(struct call *call, const struct plan *plan, uint8_t *tickets)
{
	for (uint32_t i = 0; i < plan->gates.count; i++) {
		struct live_rule *live = plan->gates.rules[i];

		/* One without a bit could not tell later whether it has numbered this receive. */
		tickets[i] = gate_bit(i) || !alters_receive(live, call) ? trigger_take(live, call)
									: TICKET_NONE;
		if (ticket_fires(tickets[i]) && sparing_is_needed(live, call)) {
			trigger_hand_back(live, tickets[i]);
			tickets[i] = TICKET_NONE;
		}
		call->is_firing_again = tickets[i] == TICKET_FIRING_AGAIN;
		call->numbered |= tickets[i] == TICKET_NONE ? 0 : gate_bit(i);
		if (!ticket_fires(tickets[i]))
			continue;
		call->fault->rules |= gate_bit(i);
		if (take_turn(live, call, plan) == VERDICT_IGNORE) {
			call->numbered |= ~(gate_bit(i) - 1);
			return i + 1;
		}
	}
	return plan->gates.count;
}

static void finish_rules(struct call *call, const struct plan *plan, const uint8_t *tickets,
			 uint32_t count)
{
	const bool is_retry =
		call->result == -FI_EAGAIN && !(op_infos[call->op].traits & OP_INFALLIBLE);

	for (uint32_t i = 0; i < count; i++) {
		struct live_rule *live = plan->gates.rules[i];

		for_each_action(action, ticket_fires(tickets[i]) ? live->rule->actions : 0)
		{
			if (action->after)
				action->after(live, call);
		}
		if (is_retry && live != call->answered_by)
			trigger_hand_back(live, tickets[i]);
	}
}

/* Past the rules: to the pending table, the handler, the hooks and the provider. */
static void carry_out(struct call *call, const void *data, bool link_is_busy)
{
	const struct handler *handler = handler_of(call->object, call->op);
	const struct plan *plan = data;
	const bool follows =
		plan->follows || (link_is_busy && (op_infos[call->op].traits & OP_TRANSMIT));

	if (follows && !posting_begin(call))
		return;
	if (op_infos[call->op].traits & OP_POST)
		sparing_follow_batch(call, plan);
	call->result = handler && handler->before_hooks ? handler->run(call) : hooks_pass(call);
	if ((op_infos[call->op].traits & OP_SETS_ERRNO) && call->result == -1)
		call->result = -errno;
	if (call->pending)
		posting_end(call);
}

static void announce_blocking(struct call *call)
{
	for_each_action(action, call->observations / OBSERVE_END)
	{
		if (action->before_blocking)
			action->before_blocking(call);
	}
}

static void note_any_error(const struct call *call)
{
	const bool is_injected = call->marks & MARK_INJECTED;

	if (call->result < 0 && call->result != -FI_EAGAIN && (call->observations || is_injected) &&
	    !(op_infos[call->op].traits & OP_INFALLIBLE))
		error_note_call(call, call->channel, (int32_t)-call->result,
				is_injected ? ERROR_IS_INJECTED : 0);
}

static void run_call(struct call *call)
{
	const struct channel_plans *plans = plans_for(call);
	const struct plan *plan = &plans->of[call->op];
	const bool may_sleep = plan->stalls || op_blocks(call->op);
	uint8_t *tickets = thread_area_of(call->thread, &tickets_area);
	struct unwind_guard guard;
	uint32_t rules_run;

	call->channel = (uint32_t)plans->channel.index;
	call->hooks = plan->certain_hooks;
	if (may_sleep)
		unwind_guard_begin(&guard, leave, NULL);
	if (plan->stalls)
		call_note_start(call);
	observe(call, plan->observations);
	rules_run = run_rules(call, plan, tickets);
	if (op_blocks(call->op) && !call->answered_by)
		announce_blocking(call);
	if (!call->answered_by && plans->channel.is_linked && op_has_field(call->op, FIELD_fid))
		turns_take(call, carry_out, plan);
	else if (!call->answered_by)
		carry_out(call, plan, false);
	if (call->observations)
		count_call(call);
	note_any_error(call);
	actions_observe(call);
	finish_rules(call, plan, tickets, rules_run);
	if (may_sleep)
		unwind_guard_end(&guard, false);
}

int64_t dispatch(enum op op, union arguments *arguments, struct object *object, void *function,
		 const void *caller)
{
	struct completion_fault fault = { .error = 0 };
	struct call call = { .op = op,
			     .object = object,
			     .caller = caller,
			     .fault = &fault,
			     .arguments = arguments,
			     .function = function,
			     .through_hooks = hooks_pass_another };

	if (!object || range_holds(&object->provider_code, caller) || !enter()) {
		const struct handler *handler = handler_of(object, op);

		call.is_nested = true;
		return handler && handler->for_anyone ? handler->run(&call) : call_provider(&call);
	}
	call.thread = here.thread;
	call_describe(&call);
	run_call(&call);
	leave(NULL);
	if (!(op_infos[op].traits & OP_SETS_ERRNO) || call.result >= 0)
		return call.result;
	errno = (int)-call.result;
	return -1;
}
