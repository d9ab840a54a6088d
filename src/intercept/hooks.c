#include "intercept/hooks.h"

#include "intercept/consumers.h"
#include "intercept/handlers.h"
#include "intercept/plans.h"

/* A call that lfi or a hook makes on behalf of @outer, which may be NULL for an op of an object. */
static int64_t pass_on(const struct call *outer, enum op op, union arguments *arguments,
		       uint32_t hooks)
{
	const bool has_fid = op_has_field(op, FIELD_fid);
	struct call call = { .op = op,
			     .object = has_fid ? object_find(arguments->fid) : outer->object,
			     .thread = here.thread,
			     .caller = outer ? outer->caller : NULL,
			     .arguments = arguments,
			     .function = has_fid ? object_real_slot(arguments->fid, op)
						 : outer->function,
			     .hooks = hooks,
			     .through_hooks = hooks_pass_another };

	return hooks_pass(&call);
}

/* A hook may call `next` again, and the later consumers then run again. */
static int64_t next(enum op op, union arguments *arguments)
{
	const struct call *hooked = here.hooked;

	if (hooked && hooked->op == op)
		return pass_on(hooked, op, arguments, hooked->hooks & (hooked->hooks - 1));
	return op_has_field(op, FIELD_fid) ? pass_on(NULL, op, arguments, 0) : -FI_ENOSYS;
}

#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...)        \
	static ret next_##id params                                                     \
	{                                                                               \
		return (ret)next(OP_##id, &(union arguments){ .id = { UNWRAP args } }); \
	}
#include "ops/table.def"

static int64_t call_hook(const struct call *call, void *hook, void *user)
{
	switch (call->op) {
#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...) \
	case OP_##id: {                                                          \
		const struct id##_arguments *saved = &call->arguments->id;       \
                                                                                 \
		return (int64_t)AS_HOOK(id, hook)(SAVED(args), next_##id, user); \
	}
#include "ops/table.def"
	default:
		return -FI_ENOSYS;
	}
}

int64_t hooks_pass(struct call *call)
{
	const struct call *outer = here.hooked;
	const struct consumer *consumer;
	int64_t result;

	if (!call->hooks) {
		const struct handler *handler = handler_of(call->object, call->op);

		return handler && !handler->before_hooks ? handler->run(call) : call_provider(call);
	}
	consumer = first_consumer(call->hooks);
	here.hooked = call;
	result = call_hook(call, consumer_hook(consumer, call->op), consumer->hooks.user);
	here.hooked = outer;
	return result;
}

int64_t hooks_pass_another(const struct call *call, enum op op, struct object *object,
			   union arguments *arguments)
{
	return pass_on(call, op, arguments,
		       op == call->op ? call->hooks : plans_of(object)->of[op].certain_hooks);
}
