/*
 * Shims for the data path, each of which does one thing with no loop, lock or search. Whatever is
 * unusual about a call, such as a thread's first, is left to the general shim.
 *
 * Their cost is a promise: after a change here, run the overhead benchmark.
 */
#include <lfi/lfi.h>

#include "actions/count.h"
#include "actions/thread.h"
#include "base/compat.h"
#include "fabric/outcome.h"
#include "fabric/shims.h"

#define NEXT(id, object) ((id##_fn) * object_next(object, OP_##id))
#define HAS_FIELD(field, ...) ((FIELD_SET(__VA_ARGS__) & BIT(FIELD_##field)) != 0)

/*
 * A jump is cheapest while the arguments fit in registers. With more, it makes gcc copy them on
 * the usual path too, so an empty statement after the call keeps it a call.
 */
#define LEAVE_TO(function, args)                    \
	({                                          \
		__auto_type left_ = (function)args; \
                                                    \
		if (COUNT_ARGUMENTS args > 6)       \
			__asm__ volatile("");       \
		left_;                              \
	})

/* Most providers answer each read of a queue with a nested one, so that path is not a cold one. */
#define NESTED_SHARE 0.4

/* Declares `object`, and returns unless the call is the program's own. */
#define ENTER(id, args, ...)                                                                 \
	const struct object *object = object_of(FID(__VA_ARGS__));                           \
                                                                                             \
	if (with_probability(is_inside_a_shim() || range_holds(&object->provider_code,       \
							       __builtin_return_address(0)), \
			     NESTED_SHARE))                                                  \
	return LEAVE_TO(NEXT(id, object), args)

/* Evaluates @call with the thread marked. */
#define MARKED(call)                            \
	({                                      \
		here.mark = INSIDE;             \
		__auto_type returned_ = (call); \
		here_afterwards.mark = OUTSIDE; \
		returned_;                      \
	})

/* The same, for a call that a rule did not fire on. As a post, it ends a batch. */
#define PASSED(traits, call)                               \
	({                                                 \
		__auto_type passed_ = MARKED(call);        \
                                                           \
		if ((traits)&OP_POST)                      \
			here_afterwards.open_batch = NULL; \
		passed_;                                   \
	})

#define COUNTING(id, ret, traits, params, args, ...)                                           \
	static ret counting_##id params                                                        \
	{                                                                                      \
		ENTER(id, args, __VA_ARGS__);                                                  \
		struct counts_chunk *counts = here.counts[object->first_counts + OP_##id];     \
                                                                                               \
		if (unlikely(!counts))                                                         \
			return LEAVE_TO(unusual_##id, args);                                   \
		here.mark = FIELD_VALUE(bytes, __VA_ARGS__);                                   \
		ret returned = NEXT(id, object) args;                                          \
		const uint64_t bytes = here_afterwards.mark;                                   \
                                                                                               \
		here_afterwards.mark = OUTSIDE;                                                \
		count_outcome(counts, (int64_t)returned, bytes, HAS_FIELD(bytes, __VA_ARGS__), \
			      !((traits)&OP_INFALLIBLE));                                      \
		return returned;                                                               \
	}

#define OBSERVING(id, ret, traits, params, args, ...)                                              \
	static ret observing_##id params                                                           \
	{                                                                                          \
		ENTER(id, args, __VA_ARGS__);                                                      \
		const struct plan *plan = &object->channel->plans[OP_##id];                        \
		struct counts_chunk *counts = here.counts[object->first_counts + OP_##id];         \
		struct posting posting;                                                            \
		struct call call;                                                                  \
                                                                                                   \
		if (unlikely(plan->observations ? !counts : !here.thread))                         \
			return LEAVE_TO(unusual_##id, args);                                       \
		here.mark = INSIDE;                                                                \
		CALL_START(&call, id, __VA_ARGS__);                                                \
		call.thread = here.thread;                                                         \
		call.channel = (uint32_t)object->channel->index;                                   \
		call_observe(&call, plan->observations);                                           \
		posting.entry = NULL;                                                              \
		if (((traits) & (OP_POST | OP_COLLECTIVE)) && plan->follows)                       \
			posting_begin(&posting, object, &call);                                    \
		call.result = (int64_t)NEXT(id, object) args;                                      \
		if (plan->observations)                                                            \
			count_outcome(counts, call.result, call.hot.bytes,                         \
				      HAS_FIELD(bytes, __VA_ARGS__), !((traits)&OP_INFALLIBLE));   \
		observe_outcome(object, &posting, &call, traits, HAS_FIELD(entries, __VA_ARGS__)); \
		here.mark = OUTSIDE;                                                               \
		return (ret)call.result;                                                           \
	}

#define GATED(id, ret, traits, params, args, ...)                                                  \
	static ret gated_##id params                                                               \
	{                                                                                          \
		ENTER(id, args, __VA_ARGS__);                                                      \
		const struct gate *gate = &object->channel->plans[OP_##id].gate;                   \
                                                                                                   \
		if (RELAXED_LOAD(&gate->state->disarmed) ||                                        \
		    gate_keeps_out(gate, FIELD_SET(__VA_ARGS__), FIELD_VALUE(bytes, __VA_ARGS__),  \
				   FIELD_VALUE(peer, __VA_ARGS__), FIELD_VALUE(tag, __VA_ARGS__))) \
			return PASSED(traits, NEXT(id, object) args);                              \
		uint64_t *spares = &gate->state->spare_quiet;                                      \
                                                                                                   \
		if (unlikely(is_spared_by_faults(traits, FIELD_VALUE(count, __VA_ARGS__),          \
						 FIELD_VALUE(post_flags, __VA_ARGS__)) ||          \
			     !trigger_take_spare(spares)))                                         \
			return LEAVE_TO(unusual_##id, args);                                       \
		ret returned = PASSED(traits, NEXT(id, object) args);                              \
                                                                                                   \
		if (unlikely((int64_t)returned == -FI_EAGAIN && !((traits)&OP_INFALLIBLE)))        \
			RELAXED_ADD(spares, 1);                                                    \
		return returned;                                                                   \
	}

#define WAITING(id, ret, traits, params, args, ...)                                                \
	static ret waiting_##id params                                                             \
	{                                                                                          \
		ENTER(id, args, __VA_ARGS__);                                                      \
                                                                                                   \
		if (unlikely(                                                                      \
			    arch_ticks() >=                                                        \
			    RELAXED_LOAD(                                                          \
				    &object->channel->plans[OP_##id].rules[0]->shut_until_ticks))) \
			return LEAVE_TO(unusual_##id, args);                                       \
		return PASSED(traits, NEXT(id, object) args);                                      \
	}

#define HOOKING(id, ret, params, args, ...)                                                \
	static ret hooking_##id params                                                     \
	{                                                                                  \
		ENTER(id, args, __VA_ARGS__);                                              \
		const struct plan *plan = &object->channel->plans[OP_##id];                \
                                                                                           \
		return MARKED(AS_HOOK(id, plan->first_hook)(UNWRAP args, NEXT(id, object), \
							    plan->first_user));            \
	}

#define MARKING(id, ret, params, args, ...)           \
	static ret marking_##id params                \
	{                                             \
		ENTER(id, args, __VA_ARGS__);         \
                                                      \
		return MARKED(NEXT(id, object) args); \
	}

#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...) \
	static __attribute__((noinline)) ret unusual_##id params                 \
	{                                                                        \
		return ((id##_fn)shim_general(OP_##id))args;                     \
	}                                                                        \
	COUNTING(id, ret, traits, params, args, __VA_ARGS__)                     \
	OBSERVING(id, ret, traits, params, args, __VA_ARGS__)                    \
	GATED(id, ret, traits, params, args, __VA_ARGS__)                        \
	WAITING(id, ret, traits, params, args, __VA_ARGS__)                      \
	HOOKING(id, ret, params, args, __VA_ARGS__)                              \
	MARKING(id, ret, params, args, __VA_ARGS__)
#include "ops/table.def"

/* A switch, since a table of pointers would be relocated at the start of every process. */
void *shim_fast(enum op op, enum fast_shim kind)
{
	switch (op * FAST_SHIM_COUNT + kind) {
#define CASE(id, kind, name, condition)         \
	case OP_##id *FAST_SHIM_COUNT + (kind): \
		return OP_##id < HOT_OP_COUNT && (condition) ? (void *)name##_##id : NULL;
#define OP(id, family, group, table, slot, name, ret, traits, ...) \
	CASE(id, FAST_COUNTING, counting, true)                    \
	CASE(id, FAST_OBSERVING, observing, true)                  \
	CASE(id, FAST_GATED, gated, true)                          \
	CASE(id, FAST_WAITING, waiting, true)                      \
	CASE(id, FAST_HOOKING, hooking, true)                      \
	CASE(id, FAST_MARKING, marking, (traits)&OP_CQ_READ)
#include "ops/table.def"
	default:
		return NULL;
	}
}
