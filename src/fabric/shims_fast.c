/*
 * Shims for the data path, each of which does one thing with no loop, lock or search. Whatever is
 * unusual about a call, such as a thread's first, is left to the general shim.
 */
#include <lfi/lfi.h>

#include "actions/count.h"
#include "actions/thread.h"
#include "fabric/shims.h"

/* Not event queues: they change their channel when bound, and so the shim that they need. */
#define IS_HOT(family) (FAMILY_##family <= FAMILY_cntr)
#define NEXT(id, object) \
	((id##_fn)RELAXED_LOAD(&ACQUIRE(&(object)->real[OP_TABLE_##id])[OP_SLOT_##id]))

/* Declares `object` and `thread`, and returns unless the call is the program's own. */
#define ENTER(id, args, ...)                                                            \
	const struct object *object = object_of(FID(__VA_ARGS__));                      \
	struct thread *thread = this_thread;                                            \
                                                                                        \
	if (unlikely(range_holds(&object->provider_code, __builtin_return_address(0)))) \
		return NEXT(id, object) args;                                           \
	if (unlikely(thread->inside))                                                   \
	return unusual_##id args

#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...)            \
	static __attribute__((noinline, cold)) ret unusual_##id params                      \
	{                                                                                   \
		return ((id##_fn)shim_general(OP_##id))args;                                \
	}                                                                                   \
                                                                                            \
	static ret counting_##id params                                                     \
	{                                                                                   \
		ENTER(id, args, __VA_ARGS__);                                               \
		struct counts_chunk *counts =                                               \
			thread->counts[RELAXED_LOAD(&object->first_counts) + OP_##id];      \
                                                                                            \
		if (unlikely(!counts))                                                      \
			return unusual_##id args;                                           \
		const uint64_t bytes = FIELD_VALUE(bytes, __VA_ARGS__);                     \
                                                                                            \
		thread->inside = true;                                                      \
		ret returned = NEXT(id, object) args;                                       \
		thread->inside = false;                                                     \
		count_outcome(counts, (int64_t)returned, bytes,                             \
			      FIELD_SET(__VA_ARGS__) & BIT(FIELD_bytes),                    \
			      !((traits)&OP_INFALLIBLE));                                   \
		return returned;                                                            \
	}                                                                                   \
                                                                                            \
	static ret hooking_##id params                                                      \
	{                                                                                   \
		ENTER(id, args, __VA_ARGS__);                                               \
		const struct plan *plan = &object->channel->plans[OP_##id];                 \
                                                                                            \
		thread->inside = true;                                                      \
		ret returned = AS_HOOK(id, plan->first_hook)(UNWRAP args, NEXT(id, object), \
							     plan->first_user);             \
		thread->inside = false;                                                     \
		return returned;                                                            \
	}
#include "ops/table.def"

void *shim_fast(enum op op, enum fast_shim kind)
{
	switch (op) {
#define OP(id, family, ...)          \
	case OP_##id:                \
		if (!IS_HOT(family)) \
			return NULL; \
		return kind == FAST_COUNTING ? (void *)counting_##id : (void *)hooking_##id;
#include "ops/table.def"
	default:
		return NULL;
	}
}
