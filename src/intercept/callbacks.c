#include "intercept/callbacks.h"

#include "actions/list.h"
#include "actions/validate/state.h"
#include "intercept/applied.h"
#include "intercept/arrival.h"
#include "intercept/choose.h"
#include "intercept/plans.h"
#include "intercept/shims_general.h"
#include "objects/descriptors.h"
#include "objects/domains.h"
#include "objects/granted.h"
#include "objects/peers.h"
#include "pending/lifetime.h"

static void opened(struct object *object, const struct adoption *adoption)
{
	granted_open(object, adoption);
	validated_open(object, adoption);
	pending_opened(object, adoption);
	peers_open(object, adoption);
	domains_open(object, adoption);
}

static void trace_slots(const struct object *object)
{
	const struct kind_info *kind = &kind_infos[object->kind];

	if (!process.config.settings.trace)
		return;
	TRACE("tracking %s %p of provider '%s', endpoint type '%s'", kind->name,
	      (void *)object->fid, object->channel->provider,
	      endpoint_type_name(object->channel->type));
	for (size_t i = 0; i < kind->table_count; i++) {
		for_each_op(op) {
			if (op_infos[op].table == kind->tables[i] &&
			    op_mask_has(&plans_of(object)->shimmed, op))
				TRACE("  patching %s", op_infos[op].name);
		}
	}
}

static void bound(struct object *object, struct object *other, uint64_t flags)
{
	pending_bound(object, other, flags);
	peers_bind(object, other);
}

static void closed(struct object *object)
{
	pending_closed(object);
	descriptors_close(object);
	for_each_action(action, process.actions)
	{
		if (action->object_closed)
			action->object_closed(object);
	}
}

static void freed(struct object *object)
{
	pending_freed(object);
	peers_free(object);
	granted_free(object);
	free(object->validated);
}

void callbacks_install(void)
{
	pending_judge = arrival_judge;
	object_callbacks = (struct object_callbacks){ .close_shim = shim_close,
						      .choose_shim = choose_shim,
						      .is_shim = is_shim,
						      .opened = opened,
						      .attached = trace_slots,
						      .bound = bound,
						      .closed = closed,
						      .freed = freed };
}
