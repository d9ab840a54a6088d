#include "intercept/shims_validating.h"

#include "actions/validate/checksums.h"
#include "actions/validate/repeats.h"
#include "actions/validate/validate.h"
#include "actions/validate/waits.h"
#include "intercept/plans.h"
#include "intercept/shims_general.h"

#define GIVEN(id, args) ((union arguments){ .id = { UNWRAP args } })
#define INNER(id) ((id##_fn)RELAXED_LOAD(&plans_of(object)->of[OP_##id].inner_shim))

/* Declares `object` and `caller`, and returns unless the call is the program's own. */
#define ENTER(id, args)                                                        \
	struct object *object = object_of(GIVEN(id, args).fid);                \
	const void *caller = __builtin_return_address(0);                      \
                                                                               \
	if (is_inside_a_shim() || range_holds(&object->provider_code, caller)) \
	return ((id##_fn) * object_next(object, OP_##id)) args

#define POSTING(id, ret, params, args, ...)                                                   \
	static ret validating_##id params                                                     \
	{                                                                                     \
		ENTER(id, args);                                                              \
		const struct post_segment buffer = {                                          \
			GIVEN(id, args).msg_recv.buf, FIELD_VALUE(bytes, __VA_ARGS__),        \
			COUNT_ARGUMENTS args > 3 ? GIVEN(id, args).msg_recv.desc : NULL       \
		};                                                                            \
		struct clean_post *clean =                                                    \
			repeat_begin(OP_##id, object, buffer, FIELD_VALUE(peer, __VA_ARGS__), \
				     FIELD_VALUE(context, __VA_ARGS__), caller);              \
                                                                                              \
		if (unlikely(!clean))                                                         \
			return (ret)shim_validate(OP_##id, &GIVEN(id, args), object, caller); \
		const ret returned = INNER(id) args;                                          \
                                                                                              \
		repeat_end(clean, OP_##id, returned);                                         \
		return returned;                                                              \
	}

#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...) \
	POSTING(id, ret, params, args, __VA_ARGS__)
#include "ops/rows/data.def"
#undef OP

static __attribute__((noinline)) void finish_poll(enum op op, struct object *object,
						  const void *caller, int64_t result)
{
	struct checked_call checked = { .call = { .op = op, .object = object, .caller = caller },
					.checks = object->channel->checks };

	validate_after(&checked, result);
}

#define POLLING(id, params, args)                                                                \
	static ssize_t validating_##id params                                                    \
	{                                                                                        \
		ENTER(id, args);                                                                 \
		struct seat *seat;                                                               \
                                                                                                 \
		if (unlikely(!here.thread || !object->validated ||                               \
			     !find_only_seat(object, &seat) ||                                   \
			     (seat && !seat_take(seat, OP_##id, caller))))                       \
			return shim_validate(OP_##id, &GIVEN(id, args), object, caller);         \
		const ssize_t returned = INNER(id) args;                                         \
                                                                                                 \
		if (seat)                                                                        \
			RELEASE(&seat->occupant, NULL);                                          \
		if (unlikely(returned == -FI_EAVAIL || ended_checksums || waits_follow_batch())) \
			finish_poll(OP_##id, object, caller, returned);                          \
		return returned;                                                                 \
	}

/* clang-format off */
POLLING(cq_read, (struct fid_cq *cq, void *buf, size_t count), (cq, buf, count))
POLLING(cq_readfrom, (struct fid_cq *cq, void *buf, size_t count, fi_addr_t *from),
	(cq, buf, count, from))
/* clang-format on */

void *shim_validating(enum op op)
{
	switch (op) {
#define OP(id, ...)   \
	case OP_##id: \
		return may_repeat(OP_##id) ? (void *)validating_##id : NULL;
#include "ops/rows/data.def"
#undef OP
	case OP_cq_read:
		return (void *)validating_cq_read;
	case OP_cq_readfrom:
		return (void *)validating_cq_readfrom;
	default:
		return NULL;
	}
}
