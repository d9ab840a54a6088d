/*
 * Whatever is unusual about a call, such as a thread's first or a rule's turn, is left to the
 * general shim. The cost of these is a promise: after a change here, run the `instructions` suite.
 */
#include "intercept/shims_fast.h"

#include "actions/count.h"
#include "actions/link/pump.h"
#include "actions/list.h"
#include "actions/profile/profile.h"
#include "base/compat.h"
#include "intercept/gates.h"
#include "intercept/hooks.h"
#include "intercept/shims_general.h"
#include "pending/following.h"
#include "pending/posting.h"
#include "pending/reading.h"

#define FID(...) ((const void *)FIELD_VALUE(fid, __VA_ARGS__))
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
	struct object *object = object_of(FID(__VA_ARGS__));                                 \
                                                                                             \
	if (with_probability(is_inside_a_shim() || range_holds(&object->provider_code,       \
							       __builtin_return_address(0)), \
			     NESTED_SHARE))                                                  \
	return LEAVE_TO(NEXT(id, object), args)

/* Only a count depends on a call that leaves here, so its caller need not be kept. */
#define COUNTING(id, ret, traits, params, args, ...)                                               \
	static __attribute__((noinline)) ret first_##id params                                     \
	{                                                                                          \
		return unusual_##id(UNWRAP args, NULL, 0);                                         \
	}                                                                                          \
	static ret counting_##id params                                                            \
	{                                                                                          \
		ENTER(id, args, __VA_ARGS__);                                                      \
		struct counts_chunk *counts = here.counts[object->first_counts + OP_##id];         \
                                                                                                   \
		if (unlikely(!counts))                                                             \
			return LEAVE_TO(first_##id, args);                                         \
		here.mark = FIELD_VALUE(bytes, __VA_ARGS__);                                       \
		ret returned = NEXT(id, object) args;                                              \
		const uint64_t bytes = here_afterwards.mark;                                       \
                                                                                                   \
		here_afterwards.mark = OUTSIDE;                                                    \
		if (count_outcome(counts, (int64_t)returned, bytes, HAS_FIELD(bytes, __VA_ARGS__), \
				  !((traits)&OP_INFALLIBLE))) {                                    \
			returned = (ret)error_note_result(counts, (int64_t)returned);              \
			__asm__ volatile(""); /* as in LEAVE_TO() */                               \
		}                                                                                  \
		return returned;                                                                   \
	}

/* The call's fields wait in the thread's state, which spares the shim saved registers. */
#define PROFILING(id, ret, traits, params, args, ...)                                        \
	static ret profiling_##id params                                                     \
	{                                                                                    \
		ENTER(id, args, __VA_ARGS__);                                                \
		struct counts_chunk *counts = here.counts[object->first_counts + OP_##id];   \
		const uint64_t asked = FIELD_VALUE(post_flags, __VA_ARGS__);                 \
                                                                                             \
		if (unlikely(!counts))                                                       \
			return LEAVE_TO(first_##id, args);                                   \
		struct waiter *waiter = waiter_of(here.thread);                              \
                                                                                             \
		here.mark = INSIDE;                                                          \
		waiter->call.object = object;                                                \
		if ((traits) & (OP_POST | OP_COLLECTIVE)) {                                  \
			waiter->call.bytes = FIELD_VALUE(bytes, __VA_ARGS__);                \
			waiter->call.peer = FIELD_VALUE(peer, __VA_ARGS__);                  \
			waiter->call.tag = FIELD_VALUE(tag, __VA_ARGS__);                    \
		}                                                                            \
		waiter->call.started_ns = stopwatch_read(&here.thread->stopwatch);           \
		const int64_t returned = (int64_t)NEXT(id, object) args;                     \
                                                                                             \
		if (count_outcome(counts, returned, waiter->call.bytes,                      \
				  HAS_FIELD(bytes, __VA_ARGS__), !((traits)&OP_INFALLIBLE))) \
			error_note_result(counts, returned);                                 \
		if (likely(profile_is_gain(traits, returned, asked) &&                       \
			   waiter->call.started_ns < waiter->quick_until_ns))                \
			waiter_pass(waiter, traits);                                         \
		else                                                                         \
			profile_note(waiter, OP_##id, returned, asked);                      \
		here_afterwards.mark = OUTSIDE;                                              \
		return (ret)returned;                                                        \
	}

#define HOOKING(id, ret, params, args, ...)                                                 \
	static ret hooking_##id params                                                      \
	{                                                                                   \
		ENTER(id, args, __VA_ARGS__);                                               \
		const struct plan *plan = &plans_of(object)->of[OP_##id];                   \
                                                                                            \
		here.mark = INSIDE;                                                         \
		ret returned = AS_HOOK(id, plan->first_hook)(UNWRAP args, NEXT(id, object), \
							     plan->first_user);             \
                                                                                            \
		here_afterwards.mark = OUTSIDE;                                             \
		return returned;                                                            \
	}

/* Whether the call is one for the composed shim, before any gate is looked at. */
static ALWAYS_INLINE bool is_usual(const struct plan *plan, struct gate_view view,
				   struct cq_state *cq, bool describes)
{
	if ((view.post_flags & FI_MORE) && plan->unbatches)
		return false;
	if (cq && RELAXED_LOAD(&cq->is_altered))
		return false;
	return !describes || here.thread;
}

/* Member by member: to clear the whole struct, a compiler uses a slow string instruction. */
static ALWAYS_INLINE void start_call(struct call *call, enum op op, struct object *object,
				     uint32_t observations)
{
	call->op = op;
	call->marks = 0;
	call->observations = observations;
	call->is_unsignalled = false;
	call->object = object;
	call->thread = here.thread;
	call->started_ns = 0;
	call->pending = NULL;
}

static __attribute__((noinline)) int64_t
note_described(const struct call *call, const struct counts_chunk *counts, int64_t result)
{
	error_note_call(call, counts->channel, (int32_t)-result, 0);
	return result;
}

/* An inject has no completion, so without a fault it never enters the pending table. */
#define IS_FOLLOWED(traits, plan) \
	(((traits) & (OP_POST | OP_COLLECTIVE)) && !((traits)&OP_INJECT) && (plan)->follows)

#define SOURCES(id, args)                                                          \
	(OP_##id == OP_cq_readfrom                                                 \
		 ? (union arguments){ .id = { UNWRAP args } }.cq_readfrom.src_addr \
		 : NULL)

/*
 * It is compiled twice. Where no rule needs a struct call, @describes is false, and the shim then
 * has no frame to set up.
 */
#define COMPOSED(name, describes, id, ret, traits, params, args, ...)                            \
	static BODY ret body_of_##name(UNWRAP params, struct object *object, const void *caller) \
	{                                                                                        \
		const struct plan *plan = &plans_of(object)->of[OP_##id];                        \
		const struct gate_view view = { traits,                                          \
						FIELD_SET(__VA_ARGS__),                          \
						FIELD_VALUE(bytes, __VA_ARGS__),                 \
						FIELD_VALUE(peer, __VA_ARGS__),                  \
						FIELD_VALUE(tag, __VA_ARGS__),                   \
						FIELD_VALUE(count, __VA_ARGS__),                 \
						FIELD_VALUE(post_flags, __VA_ARGS__) };          \
		struct cq_state *followed =                                                      \
			(describes) && ((traits)&OP_CQ_READ) ? object->cq : NULL;                \
		struct counts_chunk *counts = NULL;                                              \
		struct passage passage = { 0, 0 };                                               \
		struct call call;                                                                \
                                                                                                 \
		if (unlikely(!is_usual(plan, view, followed, describes) ||                       \
			     !gates_pass(plan, view, &passage) ||                                \
			     (passage.observations &&                                            \
			      !(counts = here.counts[object->first_counts + OP_##id])))) {       \
			return LEAVE_TO(unusual_##id, (UNWRAP args, caller, passage.tickets));   \
		}                                                                                \
		const bool is_described =                                                        \
			(describes) &&                                                           \
			((passage.observations & ~OBSERVE_COUNT) || IS_FOLLOWED(traits, plan));  \
                                                                                                 \
		here.mark = (describes) ? INSIDE : view.bytes;                                   \
		if ((traits)&OP_POST)                                                            \
			here.open_batch = NULL;                                                  \
		if (followed && view.count)                                                      \
			reading_note_kind(followed, SOURCES(id, args));                          \
		if (is_described) {                                                              \
			start_call(&call, OP_##id, object, passage.observations);                \
			CALL_SET_HOT(&call, __VA_ARGS__)                                         \
			if (passage.observations & (OBSERVE_DETAILS | OBSERVE_WAITING)) {        \
				CALL_SET_VALUES(&call, __VA_ARGS__)                              \
				call_note_start(&call);                                          \
			}                                                                        \
			if (IS_FOLLOWED(traits, plan)) {                                         \
				call.numbered = passage.tickets;                                 \
				following_begin_plain(&call, OP_##id);                           \
			}                                                                        \
		}                                                                                \
		int64_t returned = (int64_t)NEXT(id, object) args;                               \
                                                                                                 \
		if (followed)                                                                    \
			returned = reading_filter(                                               \
				followed,                                                        \
				(struct entries){ (void *)FIELD_VALUE(entries, __VA_ARGS__),     \
						  SOURCES(id, args) },                           \
				returned);                                                       \
		if (counts &&                                                                    \
		    count_outcome(counts, returned,                                              \
				  (describes) ? view.bytes : here_afterwards.mark,               \
				  HAS_FIELD(bytes, __VA_ARGS__), !((traits)&OP_INFALLIBLE)))     \
			returned = is_described ? note_described(&call, counts, returned)        \
						: error_note_result(counts, returned);           \
		if (is_described) {                                                              \
			call.result = returned;                                                  \
			if (unlikely(returned < 0) && call.pending)                              \
				posting_end(&call);                                              \
			actions_observe(&call);                                                  \
		}                                                                                \
		if (unlikely(returned == -FI_EAGAIN) && !((traits)&OP_INFALLIBLE) &&             \
		    passage.tickets)                                                             \
			gates_hand_back(plan, passage.tickets);                                  \
		here_afterwards.mark = OUTSIDE;                                                  \
		return (ret)returned;                                                            \
	}                                                                                        \
	static ret name params                                                                   \
	{                                                                                        \
		ENTER(id, args, __VA_ARGS__);                                                    \
		return body_of_##name(UNWRAP args, object, __builtin_return_address(0));         \
	}

/* Until a link has kept something, a read has no post to look for. */
static ALWAYS_INLINE bool has_followed(const struct cq_state *cq)
{
	return pending_watcher || RELAXED_LOAD(&cq->table->capacity);
}

static __attribute__((noinline)) int64_t filter_late(struct cq_state *cq, struct entries entries,
						     int64_t result)
{
	here.mark = INSIDE;
	result = reading_filter(cq, entries, result);
	here.mark = OUTSIDE;
	return result;
}

#define LINKED(id, ret, traits, params, args, ...)                                              \
	static ret linked_##id params                                                           \
	{                                                                                       \
		ENTER(id, args, __VA_ARGS__);                                                   \
		const struct plan *plan = &plans_of(object)->of[OP_##id];                       \
		struct cq_state *followed = (traits)&OP_CQ_READ ? object->cq : NULL;            \
                                                                                                \
		if (unlikely(pump_is_busy()))                                                   \
			return LEAVE_TO(first_##id, args);                                      \
		if (!plan->is_plain || plan->unbatches || (followed && has_followed(followed))) \
			return composed_##id args;                                              \
		const bool is_selected = plan->gates.count || plan->observations;               \
                                                                                                \
		here.mark = is_selected ? OUTSIDE : INSIDE;                                     \
		ret returned = is_selected ? plain_##id args : NEXT(id, object) args;           \
                                                                                                \
		here_afterwards.mark = OUTSIDE;                                                 \
                                                                                                \
		if (!followed || (int64_t)returned <= 0 || likely(!has_followed(followed)))     \
			return returned;                                                        \
		return (ret)filter_late(                                                        \
			followed,                                                               \
			(struct entries){ (void *)FIELD_VALUE(entries, __VA_ARGS__),            \
					  SOURCES(id, args) },                                  \
			(int64_t)returned);                                                     \
	}

#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...)                \
	static __attribute__((noinline))                                                        \
	ret unusual_##id(UNWRAP params, const void *caller, uint32_t tickets)                   \
	{                                                                                       \
		gates_hand_back(&plans_of(object_of(FID(__VA_ARGS__)))->of[OP_##id], tickets);  \
		return (ret)shim_dispatch(OP_##id, &(union arguments){ .id = { UNWRAP args } }, \
					  caller);                                              \
	}                                                                                       \
	COUNTING(id, ret, traits, params, args, __VA_ARGS__)                                    \
	PROFILING(id, ret, traits, params, args, __VA_ARGS__)                                   \
	HOOKING(id, ret, params, args, __VA_ARGS__)                                             \
	COMPOSED(plain_##id, false, id, ret, traits, params, args, __VA_ARGS__)                 \
	COMPOSED(composed_##id, true, id, ret, traits, params, args, __VA_ARGS__)               \
	LINKED(id, ret, traits, params, args, __VA_ARGS__)
#define BODY ALWAYS_INLINE
#include "ops/rows/data.def"
#undef BODY
/* The nested read must not pay for the frame. */
#define BODY __attribute__((noinline))
#include "ops/rows/queues.def"
#undef OP

/* A switch, since a table of pointers would be relocated at the start of every process. */
void *shim_fast(enum op op, enum fast_shim kind)
{
	switch (op * FAST_SHIM_COUNT + kind) {
#define CASE(id, kind, name)                    \
	case OP_##id *FAST_SHIM_COUNT + (kind): \
		return OP_##id < HOT_OP_COUNT ? (void *)name##_##id : NULL;
#define OP(id, ...)                          \
	CASE(id, FAST_COUNTING, counting)    \
	CASE(id, FAST_PROFILING, profiling)  \
	CASE(id, FAST_HOOKING, hooking)      \
	CASE(id, FAST_COMPOSED_PLAIN, plain) \
	CASE(id, FAST_COMPOSED, composed)    \
	CASE(id, FAST_LINKED, linked)
#include "ops/rows/data.def"
#include "ops/rows/queues.def"
#undef OP
	default:
		return NULL;
	}
}
