#include "intercept/opening.h"

#include "base/clock.h"
#include "intercept/announce.h"
#include "intercept/demand.h"
#include "intercept/publish.h"
#include "objects/descriptors.h"
#include "objects/lifetime.h"
#include "objects/shared_table.h"
#include "runtime/facts.h"
#include "runtime/lock.h"

/* Fabrics, domains and event queues serve endpoints of types that are not known yet. */
static bool is_wanted(const struct channel_plans *plans, enum object_kind kind)
{
	if (kind == KIND_FABRIC || kind == KIND_DOMAIN || kind == KIND_EQ)
		return plans->provider->selected;
	return plans->consumers || !op_mask_is_empty(&plans->shimmed);
}

struct object *opening_adopt(void *fid, struct adoption adoption)
{
	struct channel_plans *plans = (struct channel_plans *)adoption.channel;
	KEEP_ERRNO();
	LOCKED();

	if (!is_wanted(plans, adoption.kind) || !channel_use(plans))
		return NULL;
	adoption.tally = channel_tally(plans, adoption.kind);
	return object_adopt(fid, &adoption);
}

/*
 * Makes the call, and tracks what it leaves in *@opened. With @info, that is of the endpoint type
 * there; else of its parent's. A peer object is part of another provider, which keeps it to itself.
 */
static int64_t open_object(struct call *call, enum object_kind kind, void *opened,
			   const struct fi_info *info, const void *attr, uint64_t flags)
{
	struct object *parent = call->object;
	struct adoption adoption = { kind, parent->channel, parent, .info = info, .attr = attr };
	struct object *object;
	int64_t result;
	void *fid;

	if (info)
		adoption.channel =
			&plans_under(plans_of(parent), info_type(info), info_domain(info))->channel;
	result = demand_open(call, adoption.channel, info);
	if (result || !opened || (flags & FI_PEER))
		return result;
	fid = *(void **)opened;
	adoption.keep_table_address =
		kind == KIND_DOMAIN && shared_table_is_needed(fid, info, parent->channel->provider);
	object = opening_adopt(fid, adoption);
	if (object && kind == KIND_REGION)
		descriptors_add(object, call);
	demand_note_listener(object, info);
	announce_open(object, info);
	return result;
}

/*
 * (op, kind, the argument that gets the object, whether it is tracked only on demand; and from the
 * arguments `a`: its fi_info, its attributes, and the flags that may hold FI_PEER)
 */
/* clang-format off */
#define EACH_OPENING(X) \
	X(setup_domain,      KIND_DOMAIN,     dom,     false, a->info, NULL,    0) \
	X(setup_domain2,     KIND_DOMAIN,     dom,     false, a->info, NULL,    a->flags) \
	X(setup_passive_ep,  KIND_PASSIVE,    pep,     false, a->info, NULL,    0) \
	X(setup_endpoint,    KIND_ENDPOINT,   ep,      false, a->info, NULL,    0) \
	X(setup_endpoint2,   KIND_ENDPOINT,   ep,      false, a->info, NULL,    a->flags) \
	X(setup_scalable_ep, KIND_SCALABLE,   sep,     false, a->info, NULL,    0) \
	X(setup_eq_open,     KIND_EQ,         eq,      false, NULL,    a->attr, MEMBER(a->attr, flags)) \
	X(setup_av_open,     KIND_AV,         av,      false, NULL,    a->attr, MEMBER(a->attr, flags)) \
	X(cq_open,           KIND_CQ,         cq,      false, NULL,    a->attr, MEMBER(a->attr, flags)) \
	X(setup_cntr_open,   KIND_COUNTER,    cntr,    false, NULL,    a->attr, MEMBER(a->attr, flags)) \
	X(setup_stx_ctx,     KIND_SHARED_TX,  stx,     false, NULL,    a->attr, MEMBER(a->attr, op_flags)) \
	X(setup_srx_ctx,     KIND_SHARED_RX,  rx_ep,   false, NULL,    a->attr, MEMBER(a->attr, op_flags)) \
	X(setup_tx_ctx,      KIND_TX_CONTEXT, tx_ep,   false, NULL,    a->attr, 0) \
	X(setup_rx_ctx,      KIND_RX_CONTEXT, rx_ep,   false, NULL,    a->attr, 0) \
	X(av_av_set,         KIND_AV_SET,     av_set,  true,  NULL,    a->attr, MEMBER(a->attr, flags)) \
	X(setup_wait_open,   KIND_WAIT_SET,   waitset, true,  NULL,    NULL,    0) \
	X(setup_poll_open,   KIND_POLL_SET,   pollset, true,  NULL,    NULL,    0) \
	X(cm_join,           KIND_GROUP,      mc,      true,  NULL,    NULL,    a->flags) \
	X(mr_reg,            KIND_REGION,     mr,      true,  NULL,    NULL,    0) \
	X(mr_regv,           KIND_REGION,     mr,      true,  NULL,    NULL,    0) \
	X(mr_regattr,        KIND_REGION,     mr,      true,  NULL,    NULL,    0)
/* clang-format on */

static int64_t handle_opening(struct call *call)
{
	switch (call->op) {
#define CASE(id, kind, opened, on_demand, info, attr, flags)                          \
	case OP_##id: {                                                               \
		const struct id##_arguments *a = &call->arguments->id;                \
                                                                                      \
		return open_object(call, kind, (void *)a->opened, info, attr, flags); \
	}
		EACH_OPENING(CASE)
	default:
		return call_provider(call);
	}
}

struct address_range opening_provider_code(const void *function, const void *caller)
{
	const struct module module = module_at(function);

	/* Where the provider is linked into its caller, an address cannot tell the two apart. */
	if (!*module.path || range_holds(&module.range, caller))
		return (struct address_range){ 0, 0 };
	return module.range;
}

void opening_adopt_fabric(struct fid_fabric *fabric, struct provider *provider,
			  struct address_range provider_code)
{
	const struct adoption adoption = { .kind = KIND_FABRIC,
					   .channel = &provider->channels[ENDPOINT_NONE].channel,
					   .provider_code = provider_code };
	uint64_t never = 0;

	__atomic_compare_exchange_n(&this_process.first_fabric_ns, &never, clock_monotonic(), false,
				    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	opening_adopt(fabric, adoption);
}

static int64_t handle_fabric(struct call *call)
{
	const union arguments *given = call->arguments;
	const bool has_info = call->op == OP_setup_fabric2;
	struct fid_fabric **fabric =
		has_info ? given->setup_fabric2.fabric : given->setup_fabric.fabric;
	const int64_t result = call_provider(call);
	const char *name = has_info ? info_provider(given->setup_fabric2.info)
				    : MEMBER(given->setup_fabric.attr, prov_name);
	struct provider *provider = result || !name ? NULL : provider_find(name);

	if (provider && *fabric)
		opening_adopt_fabric(*fabric, provider,
				     opening_provider_code((const void *)(*fabric)->fid.ops->close,
							   call->caller));
	return result;
}

/* Regions come by the million, so they and other small objects are tracked only on demand. */
static bool is_in_demand(const struct object *parent, enum op op)
{
	return op_mask_has(&plans_of(parent)->shimmed, op) ||
	       plans_of(parent)->selects_small_objects;
}

#define HANDLER(id, kind, opened, on_demand, ...) \
	{ .op = OP_##id, .run = handle_opening, .is_needed = (on_demand) ? is_in_demand : NULL },

/* clang-format off */
const struct handler opening_handlers[] = {
	{ handle_fabric, .op = OP_setup_fabric },
	{ handle_fabric, .op = OP_setup_fabric2 },
	EACH_OPENING(HANDLER)
	{ .run = NULL }
};
/* clang-format on */
