#include "fabric/exports.h"

#include <string.h>

#include "actions/thread.h"
#include "fabric/dispatch.h"
#include "fabric/process.h"
#include "fabric/publish.h"
#include "fabric/shims.h"

static THREAD_LOCAL uint32_t opening_calls;

bool exports_are_opening(void)
{
	return opening_calls;
}

/* Layered providers open their inner fabrics through the exported functions too. */
static bool is_from_libfabric(const void *real, const void *caller)
{
	static const char provider_suffix[] = "-fi.so";
	const struct module module = module_at(caller);
	const size_t length = strlen(module.path);

	if (is_inside_a_shim())
		return true;
	return range_holds(&module.range, real) ||
	       (length >= strlen(provider_suffix) &&
		!strcmp(module.path + length - strlen(provider_suffix), provider_suffix));
}

/* NULL if the call is none of lfi's business. */
static struct channel *channel_for(enum op op, const void *real, const void *caller,
				   const char *name, enum endpoint_type type)
{
	struct provider *provider;
	struct channel *channel;

	process_meets_libfabric();
	if (!process_is_active() || is_from_libfabric(real, caller))
		return NULL;
	provider = provider_find(name ? name : "");
	if (!provider)
		return NULL;
	channel = &provider->channels[type];
	if (op == OP_getinfo && !op_mask_has(&channel->shimmed, op))
		return NULL;
	if (!provider->selected) {
		TRACE("no rule matches provider '%s'; its fabric stays untouched", provider->name);
		return NULL;
	}
	return channel_use(channel) ? channel : NULL;
}

#define INTERCEPT(id, slot, provider, type, args)                                                 \
	({                                                                                        \
		const struct exported_ops table = { .slot = real };                               \
		const struct object stand_in = {                                                  \
			.channel =                                                                \
				channel_for(OP_##id, (const void *)real, caller, provider, type), \
			.real[TABLE_exported] = (void *const *)&table,                            \
		};                                                                                \
                                                                                                  \
		if (stand_in.channel)                                                             \
			this_export = (struct export){ &stand_in, caller };                       \
		(stand_in.channel ? (id##_fn)shim_general(OP_##id) : real) args;                  \
	})

int exports_getinfo(getinfo_fn real, const void *caller, uint32_t version, const char *node,
		    const char *service, uint64_t flags, const struct fi_info *hints,
		    struct fi_info **info)
{
	const int result = INTERCEPT(getinfo, getinfo, info_provider(hints), info_type(hints),
				     (version, node, service, flags, hints, info));

	/* As libfabric does, so that an injected failure leaves nothing to free. */
	if (result < 0 && info && process_is_active())
		*info = NULL;
	return result;
}

int exports_fabric(setup_fabric_fn real, const void *caller, struct fi_fabric_attr *attr,
		   struct fid_fabric **fabric, void *context)
{
	int result;

	opening_calls++;
	result = INTERCEPT(setup_fabric, fabric, MEMBER(attr, prov_name), ENDPOINT_NONE,
			   (attr, fabric, context));
	opening_calls--;
	return result;
}

int exports_fabric2(setup_fabric2_fn real, const void *caller, struct fi_info *info,
		    struct fid_fabric **fabric, uint64_t flags, void *context)
{
	int result;

	opening_calls++;
	result = INTERCEPT(setup_fabric2, fabric2, info_provider(info), ENDPOINT_NONE,
			   (info, fabric, flags, context));
	opening_calls--;
	return result;
}
