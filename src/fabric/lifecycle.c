/* The managers of the ops at which a provider looks at, rewrites or replaces its tables. */
#include "fabric/announce.h"
#include "fabric/completions/completions.h"
#include "fabric/dispatch.h"
#include "fabric/managers.h"
#include "fabric/patch.h"
#include "fabric/peers.h"
#include "runtime/lock.h"

static void expose(struct object *object)
{
	LOCKED();

	if (object)
		patch_expose(object);
}

/* Enabling an endpoint can also replace the tables of its queues and shared contexts. */
static int sync_after(int result, struct object *object, bool was_exposed)
{
	KEEP_ERRNO();
	LOCKED();

	if (!object)
		return result;
	if (was_exposed)
		patch_cover(object);
	else
		patch_sync(object);
	for (struct binding *binding = object->bindings; binding; binding = binding->next)
		patch_sync(binding->object);
	return result;
}

static int manage_close(struct fid *fid)
{
	struct object *object = object_find(fid);

	if (!object || !object->fid)
		return REAL(setup_close, fid)(fid);
	announce_close(object);
	return object_close(object);
}

static int manage_bind(struct fid *fid, struct fid *bound_fid, uint64_t flags)
{
	const int result = REAL(setup_ep_bind, fid)(fid, bound_fid, flags);
	struct object *object = object_find(fid);
	struct object *bound = result ? NULL : object_find(bound_fid);

	if (object && bound)
		object_note_binding(object, bound, flags);
	sync_after(result, object, false);
	if (!result)
		announce_bind(object, bound_fid, flags);
	return result;
}

static int manage_enable(struct fid *fid, int command, void *argument)
{
	const setup_enable_fn enable = REAL(setup_enable, fid);
	struct object *object = object_find(fid);

	expose(object);
	return sync_after(enable(fid, command, argument), object, true);
}

static int manage_control(struct fid *fid, int command, void *argument)
{
	const int result = REAL(setup_control, fid)(fid, command, argument);
	struct object *object = object_find(fid);

	if (!result && object && argument && command == FI_SETOPSFLAG)
		completions_set_flags(object, *(const uint64_t *)argument);
	return sync_after(result, object, false);
}

static struct object *adopt_alias(struct object *object, const struct fi_alias *request)
{
	struct fid *alias = *request->fid;
	LOCKED();
	const struct adoption adoption = { .kind = object->kind,
					   .channel = object->channel,
					   .parent = object,
					   .attr = request,
					   .is_alias = true };

	if (alias != object->fid)
		patch_strip_copy(object, alias);
	return dispatch_is_nested() ? NULL : object_adopt(alias, &adoption);
}

static int manage_alias(struct fid *fid, int command, void *argument)
{
	const int result = REAL(setup_alias, fid)(fid, command, argument);
	struct object *object = object_find(fid);
	const struct fi_alias *alias = argument;

	if (!result && object && alias && alias->fid && *alias->fid)
		announce_open(adopt_alias(object, alias), NULL);
	return result;
}

static int manage_setopt(struct fid *fid, int level, int name, const void *value, size_t length)
{
	return sync_after(REAL(setup_setopt, fid)(fid, level, name, value, length),
			  object_find(fid), false);
}

/* Connecting and accepting enable the endpoint, if the program has not. */
static int manage_connect(struct fid_ep *ep, const void *address, const void *data, size_t length)
{
	const cm_connect_fn connect = REAL(cm_connect, ep);
	struct object *object = object_find(ep);
	int result;

	expose(object);
	result = sync_after(connect(ep, address, data, length), object, true);
	if (!result && object)
		peers_note_connection(object, address);
	return result;
}

static int manage_accept(struct fid_ep *ep, const void *data, size_t length)
{
	const cm_accept_fn accept = REAL(cm_accept, ep);
	struct object *object = object_find(ep);

	expose(object);
	return sync_after(accept(ep, data, length), object, true);
}

static bool is_endpoint(const struct object *object, enum op op)
{
	(void)op;
	return kind_is_endpoint(object->kind);
}

#define OF_ENDPOINTS(id, function) \
	MANAGER(id, function, .is_needed = is_endpoint, .for_anyone = true)

const struct manager lifecycle_managers[OP_COUNT] = {
	MANAGER(setup_close, manage_close, .for_anyone = true),
	OF_ENDPOINTS(setup_ep_bind, manage_bind),
	OF_ENDPOINTS(setup_pep_bind, manage_bind),
	OF_ENDPOINTS(setup_scalable_ep_bind, manage_bind),
	OF_ENDPOINTS(setup_enable, manage_enable),
	OF_ENDPOINTS(setup_alias, manage_alias),
	OF_ENDPOINTS(setup_control, manage_control),
	OF_ENDPOINTS(setup_setopt, manage_setopt),
	OF_ENDPOINTS(cm_connect, manage_connect),
	OF_ENDPOINTS(cm_accept, manage_accept),
};
