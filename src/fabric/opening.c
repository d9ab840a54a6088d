/* The managers of the ops that open objects. */
#include "fabric/opening.h"

#include "base/clock.h"
#include "fabric/announce.h"
#include "fabric/dispatch.h"
#include "fabric/managers.h"
#include "fabric/memory/regions.h"
#include "fabric/process.h"
#include "fabric/shared_table.h"

/*
 * Tracks *@opened if @result says that there is one. With @info, it is of the endpoint type there;
 * else of its parent's. A peer object is part of another provider, which keeps it to itself.
 */
static int adopt(int result, const void *parent_fid, void *opened, enum kind kind,
		 const struct fi_info *info, const void *attr, uint64_t flags)
{
	struct object *parent = object_find(parent_fid);
	struct adoption adoption = { .kind = kind, .parent = parent, .info = info, .attr = attr };
	void *fid;

	if (result || !parent || !opened || (flags & FI_PEER))
		return result;
	fid = *(void **)opened;
	adoption.channel = info ? channel_under(parent->channel, info_type(info), info_domain(info))
				: parent->channel;
	adoption.keep_table_address =
		kind == KIND_DOMAIN &&
		shared_table_is_needed(fid, info, parent->channel->provider->name);
	announce_open(object_adopt(fid, &adoption), info);
	return result;
}

/* (op, kind, parameters, arguments, the new object, its fi_info and attributes, flags that may hold
 * FI_PEER) */
#define OPENS(id, kind, params, args, opened, info, attr, flags)                              \
	static int open_##id params                                                           \
	{                                                                                     \
		return adopt(REAL(id, FIRST args) args, FIRST args, opened, kind, info, attr, \
			     flags);                                                          \
	}

/* clang-format off */
#define FROM_INFO(id, kind, parent_type, type)                                                  \
	OPENS(id, kind, (struct parent_type *parent, struct fi_info *info, struct type **opened, \
			 void *context),                                                        \
	      (parent, info, opened, context), opened, info, NULL, 0)
#define FROM_INFO_AND_FLAGS(id, kind, parent_type, type)                                        \
	OPENS(id, kind, (struct parent_type *parent, struct fi_info *info, struct type **opened, \
			 uint64_t flags, void *context),                                        \
	      (parent, info, opened, flags, context), opened, info, NULL, flags)
#define FROM_ATTR(id, kind, parent_type, attr_type, type, flags)                                   \
	OPENS(id, kind, (struct parent_type *parent, struct attr_type *attr, struct type **opened, \
			 void *context),                                                           \
	      (parent, attr, opened, context), opened, NULL, attr, MEMBER(attr, flags))
#define CONTEXT(id, kind, attr_type)                                                       \
	OPENS(id, kind, (struct fid_ep *parent, int index, struct attr_type *attr,         \
			 struct fid_ep **opened, void *context),                           \
	      (parent, index, attr, opened, context), opened, NULL, attr, 0)
#define SET(id, kind, parent_type, attr_type, type)                                                 \
	OPENS(id, kind, (struct parent_type *parent, struct attr_type *attr, struct type **opened), \
	      (parent, attr, opened), opened, NULL, NULL, 0)

FROM_INFO(setup_domain, KIND_DOMAIN, fid_fabric, fid_domain)
FROM_INFO(setup_passive_ep, KIND_PASSIVE, fid_fabric, fid_pep)
FROM_INFO(setup_endpoint, KIND_ENDPOINT, fid_domain, fid_ep)
FROM_INFO(setup_scalable_ep, KIND_SCALABLE, fid_domain, fid_ep)
FROM_INFO_AND_FLAGS(setup_domain2, KIND_DOMAIN, fid_fabric, fid_domain)
FROM_INFO_AND_FLAGS(setup_endpoint2, KIND_ENDPOINT, fid_domain, fid_ep)
FROM_ATTR(setup_eq_open, KIND_EQ, fid_fabric, fi_eq_attr, fid_eq, flags)
FROM_ATTR(setup_av_open, KIND_AV, fid_domain, fi_av_attr, fid_av, flags)
FROM_ATTR(cq_open, KIND_CQ, fid_domain, fi_cq_attr, fid_cq, flags)
FROM_ATTR(setup_cntr_open, KIND_COUNTER, fid_domain, fi_cntr_attr, fid_cntr, flags)
FROM_ATTR(setup_stx_ctx, KIND_SHARED_TX, fid_domain, fi_tx_attr, fid_stx, op_flags)
FROM_ATTR(setup_srx_ctx, KIND_SHARED_RX, fid_domain, fi_rx_attr, fid_ep, op_flags)
FROM_ATTR(av_av_set, KIND_AV_SET, fid_av, fi_av_set_attr, fid_av_set, flags)
CONTEXT(setup_tx_ctx, KIND_TX_CONTEXT, fi_tx_attr)
CONTEXT(setup_rx_ctx, KIND_RX_CONTEXT, fi_rx_attr)
SET(setup_wait_open, KIND_WAIT_SET, fid_fabric, fi_wait_attr, fid_wait)
SET(setup_poll_open, KIND_POLL_SET, fid_domain, fi_poll_attr, fid_poll)
OPENS(cm_join, KIND_GROUP,
      (struct fid_ep *parent, const void *address, uint64_t flags, struct fid_mc **opened,
       void *context),
      (parent, address, flags, opened, context), opened, NULL, NULL, flags)
/* clang-format on */

static int adopt_region(int result, const struct fid *parent, struct fid_mr **opened,
			const struct iovec *iov, size_t count)
{
	const struct frame *frame = here.frame;

	adopt(result, parent, opened, KIND_REGION, NULL, NULL, 0);
	if (!result && opened && frame && (frame->call.observations & OBSERVE_TRACK))
		regions_add(object_find(*opened), iov, count);
	return result;
}

static int open_mr_reg(struct fid *parent, const void *buffer, size_t length, uint64_t access,
		       uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **opened,
		       void *context)
{
	return adopt_region(REAL(mr_reg, parent)(parent, buffer, length, access, offset, key, flags,
						 opened, context),
			    parent, opened, &(const struct iovec){ (void *)buffer, length }, 1);
}

static int open_mr_regv(struct fid *parent, const struct iovec *iov, size_t count, uint64_t access,
			uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **opened,
			void *context)
{
	return adopt_region(REAL(mr_regv, parent)(parent, iov, count, access, offset, key, flags,
						  opened, context),
			    parent, opened, iov, count);
}

static int open_mr_regattr(struct fid *parent, const struct fi_mr_attr *attr, uint64_t flags,
			   struct fid_mr **opened)
{
	return adopt_region(REAL(mr_regattr, parent)(parent, attr, flags, opened), parent, opened,
			    MEMBER(attr, mr_iov), region_start(attr, flags) ? attr->iov_count : 0);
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
					   .channel = &provider->channels[ENDPOINT_NONE],
					   .provider_code = provider_code };
	uint64_t never = 0;

	__atomic_compare_exchange_n(&this_process.first_fabric_ns, &never, clock_monotonic(), false,
				    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	object_adopt(fabric, &adoption);
}

static int adopt_fabric(int result, struct fid_fabric *const *fabric, const char *name)
{
	struct provider *provider = result || !name ? NULL : provider_find(name);

	if (provider && *fabric)
		opening_adopt_fabric(*fabric, provider,
				     opening_provider_code((const void *)(*fabric)->fid.ops->close,
							   this_export.caller));
	return result;
}

static const struct exported_ops *real_exports(void)
{
	return (const struct exported_ops *)this_export.stand_in->real[TABLE_exported];
}

static int open_setup_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context)
{
	return adopt_fabric(real_exports()->fabric(attr, fabric, context), fabric,
			    MEMBER(attr, prov_name));
}

static int open_setup_fabric2(struct fi_info *info, struct fid_fabric **fabric, uint64_t flags,
			      void *context)
{
	return adopt_fabric(real_exports()->fabric2(info, fabric, flags, context), fabric,
			    info_provider(info));
}

/* Regions come by the million, so they and other small objects are tracked only on demand. */
static bool is_in_demand(const struct object *parent, enum op op)
{
	const struct op_mask *shimmed = &parent->channel->shimmed;

	return op_mask_has(shimmed, op) || parent->channel->selects_small_objects;
}

#define ALWAYS(id) MANAGER(id, open_##id, .is_needed = NULL)
#define ON_DEMAND(id) MANAGER(id, open_##id, .is_needed = is_in_demand)

const struct manager opening_managers[OP_COUNT] = {
	ALWAYS(setup_fabric),	    ALWAYS(setup_fabric2),     ALWAYS(setup_domain),
	ALWAYS(setup_domain2),	    ALWAYS(setup_passive_ep),  ALWAYS(setup_endpoint),
	ALWAYS(setup_endpoint2),    ALWAYS(setup_scalable_ep), ALWAYS(setup_eq_open),
	ALWAYS(setup_av_open),	    ALWAYS(cq_open),	       ALWAYS(setup_cntr_open),
	ALWAYS(setup_stx_ctx),	    ALWAYS(setup_srx_ctx),     ALWAYS(setup_tx_ctx),
	ALWAYS(setup_rx_ctx),	    ON_DEMAND(av_av_set),      ON_DEMAND(setup_wait_open),
	ON_DEMAND(setup_poll_open), ON_DEMAND(mr_reg),	       ON_DEMAND(mr_regv),
	ON_DEMAND(mr_regattr),	    ON_DEMAND(cm_join),
};
