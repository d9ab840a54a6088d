#include "intercept/shims_general.h"

#include "actions/validate/findings.h"
#include "actions/validate/repeats.h"
#include "actions/validate/validate.h"
#include "base/unwind.h"
#include "intercept/dispatch.h"
#include "intercept/plans.h"
#include "intercept/publish.h"
#include "objects/object.h"

int64_t shim_dispatch(enum op op, union arguments *arguments, const void *caller)
{
	return dispatch(op, arguments, object_find(arguments->fid),
			object_real_slot(arguments->fid, op), caller);
}

int64_t shim_validate(enum op op, union arguments *arguments, struct object *object,
		      const void *caller)
{
	const struct plan *plan = &plans_of(object)->of[op];
	void *inner = RELAXED_LOAD(&plan->inner_shim);
	const bool is_control = op >= HOT_OP_COUNT && op_infos[op].family != FAMILY_eq;
	const uint32_t found_before = findings_of_thread;
	static THREAD_LOCAL const void *retried_at;
	struct checked_call checked;
	struct unwind_guard guard;
	int64_t result;

	if (unlikely(!here.thread)) {
		publish_if_forked();
		if (!thread_adopt())
			return shim_dispatch(op, arguments, caller);
	}
	checked.call.op = op;
	checked.call.object = object;
	checked.call.arguments = arguments;
	checked.call.caller = caller;
	checked.checks = op_infos[op].traits & OP_POST ? plan->checks : object->channel->checks;
	checked.epoch = RELAXED_LOAD(&repeats_epoch);
	findings_are_known = caller == retried_at;
	validate_before(&checked);
	findings_are_known = false;
	if (inner) {
		result = arguments_pass(op, arguments, inner);
	} else {
		unwind_guard_begin(&guard, validate_abandon, &checked);
		result = shim_dispatch(op, arguments, caller);
		unwind_guard_end(&guard, false);
	}
	if (op_infos[op].traits & OP_POST)
		retried_at =
			result == -FI_EAGAIN && findings_of_thread != found_before ? caller : NULL;
	if (op != OP_setup_close)
		validate_after(&checked, result);
	if (is_control && op != OP_setup_trywait)
		repeats_forget();
	else
		repeats_note(&checked, findings_of_thread == found_before);
	return result;
}

static int64_t enter_slot(enum op op, union arguments *arguments, const void *caller)
{
	struct object *object = object_find(arguments->fid);

	if (!object || !ACQUIRE(&object->channel)->is_validated)
		return shim_dispatch(op, arguments, caller);
	if (!is_inside_a_shim() && !range_holds(&object->provider_code, caller))
		return shim_validate(op, arguments, object, caller);
	return shim_dispatch(op, arguments, caller);
}

#define DISPATCH(op, id, ...) \
	enter_slot(op, &(union arguments){ .id = { __VA_ARGS__ } }, __builtin_return_address(0))

#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...) \
	static ret general_##id params                                           \
	{                                                                        \
		return (ret)DISPATCH(OP_##id, id, UNWRAP args);                  \
	}
#include "ops/libfabric.def"
#undef OP

int shim_close(struct fid *fid)
{
	return (int)DISPATCH(OP_setup_close, setup_close, fid);
}

static enum op bind_op(const struct object *object)
{
	switch (object ? object->kind : KIND_NONE) {
	case KIND_PASSIVE:
		return OP_setup_pep_bind;
	case KIND_SCALABLE:
		return OP_setup_scalable_ep_bind;
	case KIND_DOMAIN:
		return OP_setup_domain_bind;
	case KIND_AV:
		return OP_setup_av_bind;
	case KIND_REGION:
		return OP_setup_mr_bind;
	default:
		return OP_setup_ep_bind;
	}
}

/* The ops that share a slot have the same arguments. */
int shim_bind(struct fid *fid, struct fid *bound, uint64_t flags)
{
	return (int)DISPATCH(bind_op(object_find(fid)), setup_ep_bind, fid, bound, flags);
}

static enum op control_op(const struct object *object, int command)
{
	if (command == FI_ENABLE)
		return object && object->kind == KIND_REGION ? OP_setup_mr_enable : OP_setup_enable;
	if (command == FI_REFRESH)
		return OP_setup_mr_refresh;
	return command == FI_ALIAS ? OP_setup_alias : OP_setup_control;
}

int shim_control(struct fid *fid, int command, void *argument)
{
	return (int)DISPATCH(control_op(object_find(fid), command), setup_control, fid, command,
			     argument);
}

/* A switch, since a table of pointers would be relocated at the start of every process. */
void *shim_general(enum op op)
{
	switch (op) {
#define OP(id, ...)   \
	case OP_##id: \
		return (void *)general_##id;
#include "ops/libfabric.def"
#undef OP
	default:
		return NULL;
	}
}
