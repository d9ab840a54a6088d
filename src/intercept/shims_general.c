#include "intercept/shims_general.h"

#include "intercept/dispatch.h"
#include "objects/object.h"

int64_t shim_dispatch(enum op op, union arguments *arguments, const void *caller)
{
	return dispatch(op, arguments, object_find(arguments->fid),
			object_real_slot(arguments->fid, op), caller);
}

#define DISPATCH(op, id, ...) \
	shim_dispatch(op, &(union arguments){ .id = { __VA_ARGS__ } }, __builtin_return_address(0))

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
