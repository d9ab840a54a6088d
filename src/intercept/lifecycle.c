#include "intercept/lifecycle.h"

#include "actions/list.h"
#include "intercept/announce.h"
#include "intercept/applied.h"
#include "intercept/opening.h"
#include "objects/lifetime.h"
#include "objects/patch.h"
#include "objects/peers.h"
#include "pending/lifetime.h"
#include "runtime/lock.h"

static void expose(struct object *object)
{
	LOCKED();

	patch_expose(object);
}

/* Enabling an endpoint can also replace the tables of its queues and shared contexts. */
static int64_t sync_after(int64_t result, struct object *object, bool was_exposed)
{
	KEEP_ERRNO();
	LOCKED();

	if (was_exposed)
		patch_cover(object);
	else
		patch_sync(object);
	for (struct object_binding *binding = object->bindings; binding; binding = binding->next)
		patch_sync(binding->object);
	return result;
}

static int64_t handle_close(struct call *call)
{
	const uint32_t told = call->is_nested ? 0 : process.actions;
	int64_t result;

	if (!call->object->fid)
		return call_provider(call);
	if (!call->is_nested)
		announce_close(call->object);
	for_each_action(action, told)
	{
		if (action->before_close)
			action->before_close(call->object);
	}
	result = object_close(call->object);
	for_each_action(action, told)
	{
		if (action->after_close)
			action->after_close();
	}
	return result;
}

static int64_t handle_bind(struct call *call)
{
	const struct setup_ep_bind_arguments *bind = &call->arguments->setup_ep_bind;
	const int64_t result = call_provider(call);
	struct object *bound = result ? NULL : object_find(bind->bfid);

	if (bound)
		object_note_binding(call->object, bound, bind->flags);
	sync_after(result, call->object, false);
	if (!result && !call->is_nested)
		announce_bind(call->object, bind->bfid, bind->flags);
	return result;
}

/* Also for fi_accept(), which enables the endpoint if the program has not. */
static int64_t handle_enable(struct call *call)
{
	expose(call->object);
	return sync_after(call_provider(call), call->object, true);
}

static int64_t handle_connect(struct call *call)
{
	const int64_t result = handle_enable(call);

	if (!result)
		peers_note_connection(call->object, call->arguments->cm_connect.addr);
	return result;
}

static int64_t handle_setopt(struct call *call)
{
	return sync_after(call_provider(call), call->object, false);
}

static int64_t handle_control(struct call *call)
{
	const struct setup_control_arguments *control = &call->arguments->setup_control;
	const int64_t result = call_provider(call);

	if (!result && control->arg && control->command == FI_SETOPSFLAG)
		pending_set_flags(call->object, *(const uint64_t *)control->arg);
	return sync_after(result, call->object, false);
}

static struct object *adopt_alias(const struct call *call, const struct fi_alias *request)
{
	struct object *object = call->object;
	struct fid *alias = *request->fid;
	LOCKED();
	const struct adoption adoption = { .kind = object->kind,
					   .channel = object->channel,
					   .parent = object,
					   .attr = request,
					   .is_alias = true };

	if (alias != object->fid)
		patch_strip_copy(object, alias);
	return call->is_nested ? NULL : opening_adopt(alias, adoption);
}

static int64_t handle_alias(struct call *call)
{
	const struct fi_alias *alias = call->arguments->setup_alias.arg;
	const int64_t result = call_provider(call);

	if (!result && alias && alias->fid && *alias->fid)
		announce_open(adopt_alias(call, alias), NULL);
	return result;
}

static bool is_endpoint(const struct object *object, enum op op)
{
	(void)op;
	return kind_is_endpoint(object->kind);
}

const struct handler lifecycle_handlers[] = {
	{ handle_close, NULL, OP_setup_close, .for_anyone = true },
	{ handle_bind, is_endpoint, OP_setup_ep_bind, .for_anyone = true },
	{ handle_bind, is_endpoint, OP_setup_pep_bind, .for_anyone = true },
	{ handle_bind, is_endpoint, OP_setup_scalable_ep_bind, .for_anyone = true },
	{ handle_enable, is_endpoint, OP_setup_enable, .for_anyone = true },
	{ handle_alias, is_endpoint, OP_setup_alias, .for_anyone = true },
	{ handle_control, is_endpoint, OP_setup_control, .for_anyone = true },
	{ handle_setopt, is_endpoint, OP_setup_setopt, .for_anyone = true },
	{ handle_connect, is_endpoint, OP_cm_connect, .for_anyone = true },
	{ handle_enable, is_endpoint, OP_cm_accept, .for_anyone = true },
	{ .run = NULL },
};
