#include "actions/profile/profile.h"

#include "actions/action.h"
#include "actions/shapes.h"
#include "objects/peers.h"

static bool is_post(enum op op)
{
	return op_infos[op].traits & (OP_POST | OP_COLLECTIVE);
}

static bool is_poll(enum op op)
{
	return (op_infos[op].traits & OP_CQ_READ) || op_blocks(op) || op == OP_cq_readerr ||
	       op == OP_cntr_read || op == OP_cntr_readerr || op == OP_eq_read ||
	       op == OP_setup_trywait || op == OP_setup_poll;
}

static bool is_slow(enum op op)
{
	const enum family family = op_infos[op].family;

	return family >= FAMILY_mr && family <= FAMILY_setup && !is_poll(op);
}

/* Returns whether that is news. A counter keeps one more than it, so that 0 is for unknown. */
static bool note_count(struct waiter *waiter, uint64_t count)
{
	waiter->chunk->count = count;
	waiter->chunk->flags |= THREAD_HAS_COUNT;
	return __atomic_exchange_n(&waiter->call.object->seen_count, count + 1, __ATOMIC_RELAXED) !=
	       count + 1;
}

static enum gain gain_of(struct waiter *waiter, enum op op, int64_t result, uint64_t post_flags)
{
	if (is_post(op)) {
		if (result == -FI_EAGAIN)
			return GAIN_REFUSED;
		return post_flags & FI_PEEK ? GAIN_NOTHING : GAIN_POSTED;
	}
	if (op == OP_cntr_read)
		return note_count(waiter, (uint64_t)result) ? GAIN_FOUND : GAIN_NOTHING;
	if (op == OP_cntr_wait || op == OP_setup_wait)
		return result ? GAIN_NOTHING : GAIN_FOUND;
	return result > 0 && op != OP_cntr_readerr ? GAIN_FOUND : GAIN_NOTHING;
}

void profile_note(struct waiter *waiter, enum op op, int64_t result, uint64_t post_flags)
{
	enum gain gain;

	if (!waiter_start(waiter))
		return;
	gain = gain_of(waiter, op, result, post_flags);
	waiter_note(waiter, op, gain);
	if (gain > GAIN_REFUSED)
		waiter->chunk->flags &= ~(THREAD_HAS_COUNT | THREAD_HAS_THRESHOLD);
}

int profile_yield(int (*next)(void))
{
	struct waiter *waiter = here.thread && !is_inside_a_shim() ? waiter_of(here.thread) : NULL;
	uint64_t started_ns;
	int result;

	if (!waiter || !waiter->has_found)
		return next();
	started_ns = stopwatch_read(&here.thread->stopwatch);
	result = next();
	here.mark = INSIDE;
	waiter_note_yield(waiter, started_ns);
	here.mark = OUTSIDE;
	return result;
}

static struct waiter *sight(const struct call *call)
{
	struct waiter *waiter = waiter_of(call->thread);

	waiter->call = (struct sighting){ call->started_ns, call->object, call->hot.bytes,
					  call->hot.peer, call->hot.tag };
	return waiter;
}

static void profile_before_blocking(struct call *call)
{
	struct waiter *waiter = sight(call);
	uint64_t seen;

	if (!call_field(call, FIELD_timeout) || !waiter_start(waiter))
		return;
	waiter_block(waiter, call->op, call->caller);
	if (call->op != OP_cntr_wait)
		return;
	seen = RELAXED_LOAD(&call->object->seen_count);
	waiter->chunk->count = seen - 1;
	waiter->chunk->threshold = call_field(call, FIELD_value);
	waiter->chunk->flags &= ~THREAD_HAS_COUNT;
	waiter->chunk->flags |= THREAD_HAS_THRESHOLD | (seen ? THREAD_HAS_COUNT : 0);
}

/* These have only the general shim, so the call is described in full. */
static void note_slow_call(const struct call *call, struct waiter *waiter)
{
	struct counts_chunk *counts = call->thread->counts[call->channel * OP_COUNT + call->op];

	if (counts)
		counts->total_ns +=
			ns_between(call->started_ns, stopwatch_read(&call->thread->stopwatch));
	/* A thread that has gone on to set up or shut down is no longer stuck where it polled. */
	if (waiter_start(waiter))
		waiter_leave(waiter);
}

static __attribute__((noinline)) void observe_any(struct call *call, struct waiter *waiter)
{
	const struct fi_cq_err_entry *error = (const void *)call->hot.entries;
	int64_t result = call->result;

	if (is_slow(call->op)) {
		note_slow_call(call, waiter);
		return;
	}
	if (call->op == OP_cntr_set || (call->op == OP_cntr_wait && !result))
		RELAXED_STORE(&call->object->seen_count, call_field(call, FIELD_value) + 1);
	if (call->op == OP_cntr_set)
		return;
	if (call->op == OP_cq_readerr && result > 0 && abs(error->err) == FI_ENOMSG)
		result = 0;
	if (result == -FI_EAGAIN && (op_infos[call->op].traits & OP_POST))
		peers_meet(call);
	profile_note(waiter, call->op, result, call->hot.post_flags);
	if (call->op == OP_setup_trywait && !result && waiter->chunk)
		waiter_block(waiter, call->op, call->caller);
}

static void profile_observe(struct call *call)
{
	const uint32_t traits = op_infos[call->op].traits;
	struct waiter *waiter = sight(call);

	if (profile_is_gain(traits, call->result, call->hot.post_flags) &&
	    call->started_ns < waiter->quick_until_ns)
		waiter_pass(waiter, traits);
	else
		observe_any(call, waiter);
}

static bool tells_of_waiting(enum op op)
{
	return is_poll(op) || op == OP_cntr_set;
}

static bool has_use(enum op op)
{
	return is_post(op) || tells_of_waiting(op) || is_slow(op);
}

static void profile_start(void)
{
	thread_area_add(&waiter_area);
}

static struct needs profile_needs(const struct rule *rule)
{
	(void)rule;
	return (struct needs){ NEED_SHIMS, OBSERVE_COUNT | OBSERVE_WAITING | OBSERVE_END };
}

const struct action profile_action = {
	.name = "profile",
	.needs = profile_needs,
	.needs_one_of = has_use,
	.also_selects = tells_of_waiting,
	.observes = has_use,
	.start = profile_start,
	.publish = shapes_publish,
	.before_blocking = profile_before_blocking,
	.observe = profile_observe,
};
