#include "fabric/dispatch.h"
#include "fabric/shims.h"

/* Expands to nothing for any field but post_flags. */
#define CLEAR_MORE(frame, field, value) SECOND(IS_##field, NOTHING, )(frame, value)
#define IS_post_flags , CLEAR_MORE_IN
#define CLEAR_MORE_IN(frame, flags) \
	if ((frame).ends_batch)     \
		(flags) &= ~FI_MORE;
#define NOTHING(frame, value)

#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...)                \
	static ALWAYS_INLINE ret run_##id(const void *caller, UNWRAP params)                    \
	{                                                                                       \
		struct frame frame;                                                             \
                                                                                                \
		CALL_START(&frame.call, id, __VA_ARGS__);                                       \
		const id##_fn next = (id##_fn)dispatch_begin(&frame, FID(__VA_ARGS__), caller); \
                                                                                                \
		EACH_FIELD(CLEAR_MORE, frame, __VA_ARGS__)                                      \
		if (next)                                                                       \
			frame.call.result = (int64_t)next args;                                 \
		return (ret)dispatch_end(&frame);                                               \
	}                                                                                       \
                                                                                                \
	static ret general_##id params                                                          \
	{                                                                                       \
		return run_##id(__builtin_return_address(0), UNWRAP args);                      \
	}
#include "ops/table.def"

int shim_close(struct fid *fid)
{
	return run_setup_close(__builtin_return_address(0), fid);
}

int shim_bind(struct fid *fid, struct fid *bound, uint64_t flags)
{
	const void *caller = __builtin_return_address(0);
	const struct object *object = object_find(fid);

	switch (object ? object->kind : KIND_NONE) {
	case KIND_PASSIVE:
		return run_setup_pep_bind(caller, fid, bound, flags);
	case KIND_SCALABLE:
		return run_setup_scalable_ep_bind(caller, fid, bound, flags);
	case KIND_DOMAIN:
		return run_setup_domain_bind(caller, fid, bound, flags);
	case KIND_AV:
		return run_setup_av_bind(caller, fid, bound, flags);
	case KIND_REGION:
		return run_setup_mr_bind(caller, fid, bound, flags);
	default:
		return run_setup_ep_bind(caller, fid, bound, flags);
	}
}

int shim_control(struct fid *fid, int command, void *argument)
{
	const void *caller = __builtin_return_address(0);
	const struct object *object = object_find(fid);

	if (command == FI_ENABLE && object && object->kind == KIND_REGION)
		return run_setup_mr_enable(caller, fid, command, argument);
	if (command == FI_ENABLE)
		return run_setup_enable(caller, fid, command, argument);
	if (command == FI_REFRESH)
		return run_setup_mr_refresh(caller, fid, command, argument);
	if (command == FI_ALIAS)
		return run_setup_alias(caller, fid, command, argument);
	return run_setup_control(caller, fid, command, argument);
}

/* A switch, since a table of pointers would be relocated at the start of every process. */
void *shim_general(enum op op)
{
	switch (op) {
#define OP(id, ...)   \
	case OP_##id: \
		return (void *)general_##id;
#include "ops/table.def"
	default:
		return NULL;
	}
}
