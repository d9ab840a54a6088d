#include "fabric/dispatch.h"

#include "actions/count.h"
#include "actions/thread.h"
#include "actions/trigger.h"
#include "fabric/consumers.h"
#include "fabric/managers.h"
#include "fabric/origin.h"
#include "fabric/outcome.h"
#include "fabric/process.h"
#include "fabric/publish.h"
#include "fabric/shims.h"
#include "results/writer.h"

THREAD_LOCAL struct export this_export;
static THREAD_LOCAL uint32_t nested_managers;

bool dispatch_is_nested(void)
{
	return nested_managers;
}

/* NULL if the call is nested in another. */
static struct thread *enter(void)
{
	if (is_inside_a_shim())
		return NULL;
	if (unlikely(!here.thread)) {
		publish_if_forked();
		thread_adopt();
	}
	here.mark = here.thread ? INSIDE : OUTSIDE;
	return here.thread;
}

static void leave(void *unused)
{
	(void)unused;
	here.frame = NULL;
	here.mark = OUTSIDE;
}

/* A call that opens something from an fi_info belongs to the endpoint type that it asks for. */
static struct channel *channel_of(const struct object *object, const struct call *call)
{
	struct channel *own = ACQUIRE(&object->channel);
	struct channel *asked;

	if (likely(!op_has_field(call->op, FIELD_type)) || call->op == OP_getinfo)
		return own;
	asked = channel_under(own, call_field(call, FIELD_type),
			      (const char *)call_field(call, FIELD_domain));
	return channel_use(asked) ? asked : own;
}

#define warn_once(said, ...)                                        \
	do {                                                        \
		if (!__atomic_test_and_set(said, __ATOMIC_RELAXED)) \
			writer_warn(__VA_ARGS__);                   \
	} while (0)

static enum verdict run_before(struct live_rule *live, struct call *call)
{
	enum verdict outcome = VERDICT_PASS;

	for (uint32_t set = live->rule->actions; set; set &= set - 1) {
		const struct action *action = actions[__builtin_ctz(set)];
		const enum verdict verdict =
			action->before ? action->before(live, call) : VERDICT_PASS;

		if (verdict != VERDICT_PASS)
			outcome = verdict;
	}
	return outcome;
}

static void run_after(struct live_rule *live, struct call *call)
{
	for (uint32_t set = live->rule->actions; set; set &= set - 1) {
		const struct action *action = actions[__builtin_ctz(set)];

		if (action->after)
			action->after(live, call);
	}
}

/* Whether a rule that fires must leave this call alone, and fire on the next. */
static bool must_pass_over(const struct frame *frame, const struct rule *rule)
{
	static bool said_batch, said_sleeper;
	const struct call *call = &frame->call;

	if ((op_infos[call->op].traits & OP_POST) && here.open_batch == frame->object &&
	    rule_takes_posts_away(rule)) {
		warn_once(&said_batch,
			  "rule '%s' passed over a post that an FI_MORE had promised, and acts on "
			  "the next",
			  rule->name);
		return true;
	}
	if (rule_alters_completions(rule) && !posting_prepare_fault(frame->object, call)) {
		warn_once(&said_sleeper,
			  "rule '%s' passes over posts until a waiting thread returns, since "
			  "provider '%s' has no way to wake it",
			  rule->name, frame->object->channel->provider->name);
		return true;
	}
	return false;
}

static enum ticket take_ticket(const struct frame *frame, struct live_rule *live)
{
	const enum ticket ticket = trigger_take(live, &frame->call);

	if (!ticket_fires(ticket) || !must_pass_over(frame, live->rule))
		return ticket;
	trigger_hand_back(live, ticket);
	return TICKET_NONE;
}

/* FI_MORE promises the provider another post, so it is cleared if a rule may take that away. */
static bool must_end_batch(const struct channel *channel)
{
	for (uint32_t i = 0; i < channel->takers.rule_count; i++) {
		if (trigger_may_fire_next(channel->takers.rules[i]))
			return true;
	}
	return false;
}

static void follow_batch(struct frame *frame)
{
	const bool has_more = frame->plan->unbatches && (frame->call.hot.post_flags & FI_MORE);

	frame->ends_batch = has_more && must_end_batch(frame->object->channel);
	here.open_batch = has_more && !frame->ends_batch ? frame->object : NULL;
}

static void run_rules(struct frame *frame)
{
	struct call *call = &frame->call;
	enum verdict verdict = VERDICT_PASS;

	while (frame->rules_run < frame->plan->rule_count && verdict != VERDICT_IGNORE) {
		struct live_rule *live = frame->plan->rules[frame->rules_run];
		const enum ticket ticket = take_ticket(frame, live);

		call->thread->tickets[frame->rules_run++] = ticket;
		if (ticket_fires(ticket) && RELAXED_LOAD(&live->wants_origin))
			origin_note(live, call->op);
		call->is_firing_again = ticket == TICKET_FIRING_AGAIN;
		verdict = ticket_fires(ticket) ? run_before(live, call) : VERDICT_PASS;
		if (verdict == VERDICT_ANSWER)
			call->answered_by = live;
		if (ticket_fires(ticket) && rule_has(live->rule, ACTION_HOOK))
			frame->hooks |= frame->plan->hooks &
					consumers_of_rule(live->rule, consumer_count());
	}
}

static void *real_function(const struct object *object, const void *fid, enum op op)
{
	return fid ? object_real_slot(fid, op)
		   : object->real[op_infos[op].table][op_infos[op].slot];
}

void *dispatch_begin(struct frame *frame, const void *fid, const void *caller)
{
	struct call *call = &frame->call;
	const struct object *object = fid ? object_find(fid) : this_export.stand_in;
	const struct manager *manager = object ? manager_of(object, call->op) : NULL;
	const struct channel *channel;

	frame->is_nested = frame->ends_batch = false;
	frame->rules_run = 0;
	frame->posting.entry = NULL;
	if (!object)
		return object_real_slot(fid, call->op);
	if (!range_holds(&object->provider_code, caller))
		call->thread = enter();
	if (!call->thread) {
		frame->is_nested = manager && manager->for_anyone;
		nested_managers += frame->is_nested;
		return frame->is_nested ? manager->function : real_function(object, fid, call->op);
	}
	channel = channel_of(object, call);
	call->channel = (uint32_t)channel->index;
	frame->plan = &channel->plans[call->op];
	frame->hooks = frame->plan->certain_hooks;
	frame->object = object;
	frame->is_guarded = frame->plan->stalls || op_blocks(call->op);
	if (frame->is_guarded)
		unwind_guard_begin(&frame->guard, leave, NULL);
	if (frame->plan->stalls)
		call_note_start(call);
	call_observe(call, frame->plan->observations);
	run_rules(frame);
	if (call->answered_by ||
	    (frame->plan->follows && !posting_begin(&frame->posting, object, call)))
		return NULL;
	if (op_infos[call->op].traits & OP_POST)
		follow_batch(frame);
	here.frame = frame;
	if (frame->hooks && !(manager && manager->before_hooks))
		return shim_next(call->op);
	return manager ? manager->function : real_function(object, fid, call->op);
}

void *dispatch_onward(struct frame *frame, enum op op, const void *fid)
{
	const struct frame *outer = here.frame;

	frame->call.op = op;
	frame->hooks = outer && outer->call.op == op
			       ? outer->hooks
			       : object_of(fid)->channel->plans[op].certain_hooks;
	here.frame = frame;
	return frame->hooks ? shim_next(op) : object_real_slot(fid, op);
}

struct step dispatch_step(enum op op, const void *fid)
{
	struct frame *frame = here.frame;
	const struct object *object = fid ? object_find(fid) : this_export.stand_in;
	const struct manager *manager = fid && !object ? NULL : manager_of(object, op);

	if (frame && frame->call.op == op && frame->hooks) {
		const struct consumer *consumer = first_consumer(frame->hooks);
		const struct step step = { consumer_hook(consumer, op), consumer->hooks.user, frame,
					   frame->hooks };

		frame->hooks &= frame->hooks - 1;
		return step;
	}
	return (struct step){ .function = manager && !manager->before_hooks
						  ? manager->function
						  : real_function(object, fid, op) };
}

/* A hook may call `next` again, and the later consumers then run again. */
void dispatch_step_back(const struct step *step)
{
	if (step->frame)
		step->frame->hooks = step->hooks_before;
}

int64_t dispatch_end(struct frame *frame)
{
	struct call *call = &frame->call;
	const bool sets_errno = op_infos[call->op].traits & OP_SETS_ERRNO;
	bool is_retry;

	if (!call->thread) {
		nested_managers -= frame->is_nested;
		return call->result;
	}
	if (sets_errno && call->result == -1 && !call->answered_by)
		call->result = -errno;
	is_retry = call->result == -FI_EAGAIN && !(op_infos[call->op].traits & OP_INFALLIBLE);
	if (call->observations)
		count_call(call);
	observe_outcome(frame->object, &frame->posting, call, op_infos[call->op].traits,
			op_has_field(call->op, FIELD_entries));
	for (uint32_t i = 0; i < frame->rules_run; i++) {
		struct live_rule *live = frame->plan->rules[i];
		const enum ticket ticket = call->thread->tickets[i];

		if (ticket_fires(ticket))
			run_after(live, call);
		if (is_retry && live != call->answered_by)
			trigger_hand_back(live, ticket);
	}
	if (frame->is_guarded)
		unwind_guard_end(&frame->guard, false);
	leave(NULL);
	if (!sets_errno || call->result >= 0)
		return call->result;
	errno = (int)-call->result;
	return -1;
}
