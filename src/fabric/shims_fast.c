/*
 * Shims for the data path, each of which does one thing with no loop, lock or search. Whatever is
 * unusual about a call, such as a thread's first, is left to the general shim.
 */
#include "actions/count.h"
#include "actions/thread.h"
#include "fabric/shims.h"

#define IS_HOT(family) (FAMILY_##family <= FAMILY_eq)
#define FID(...) ((const void *)FIELD_VALUE(fid, __VA_ARGS__))
#define NEXT(id, object) \
	((id##_fn)RELAXED_LOAD(&ACQUIRE(&(object)->real[OP_TABLE_##id])[OP_SLOT_##id]))

#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...)                \
	static __attribute__((noinline, cold)) ret unusual_##id params                          \
	{                                                                                       \
		return ((id##_fn)shim_general(OP_##id))args;                                    \
	}                                                                                       \
                                                                                                \
	static ret counting_##id params                                                         \
	{                                                                                       \
		const struct object *object = object_of(FID(__VA_ARGS__));                      \
		struct thread *thread = this_thread;                                            \
		struct counts_chunk *counts;                                                    \
		uint64_t bytes;                                                                 \
		ret returned;                                                                   \
                                                                                                \
		if (unlikely(range_holds(&object->provider_code, __builtin_return_address(0)))) \
			return NEXT(id, object) args;                                           \
		if (unlikely(thread->inside))                                                   \
			return unusual_##id args;                                               \
		counts = thread->counts[RELAXED_LOAD(&object->first_counts) + OP_##id];         \
		if (unlikely(!counts))                                                          \
			return unusual_##id args;                                               \
		bytes = FIELD_VALUE(bytes, __VA_ARGS__);                                        \
		thread->inside = true;                                                          \
		returned = NEXT(id, object) args;                                               \
		thread->inside = false;                                                         \
		count_outcome(counts, (int64_t)returned, bytes,                                 \
			      FIELD_SET(__VA_ARGS__) & BIT(FIELD_bytes),                        \
			      !((traits)&OP_INFALLIBLE));                                       \
		return returned;                                                                \
	}
#include "ops/table.def"

void *shim_counting(enum op op)
{
	switch (op) {
#define OP(id, family, ...) \
	case OP_##id:       \
		return IS_HOT(family) ? (void *)counting_##id : NULL;
#include "ops/table.def"
	default:
		return NULL;
	}
}
