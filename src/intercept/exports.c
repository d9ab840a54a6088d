#include "intercept/exports.h"

#include <string.h>

#include "intercept/dispatch.h"
#include "intercept/process.h"
#include "intercept/publish.h"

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
static struct channel_plans *channel_for(enum op op, const void *real, const void *caller,
					 const char *name, enum endpoint_type type)
{
	struct provider *provider;
	struct channel_plans *plans;

	process_meets_libfabric();
	if (!process_is_active() || is_from_libfabric(real, caller))
		return NULL;
	provider = provider_find(name ? name : "");
	if (!provider)
		return NULL;
	plans = &provider->channels[type];
	if (op == OP_getinfo && !op_mask_has(&plans->shimmed, op))
		return NULL;
	if (!provider->selected) {
		TRACE("no rule matches provider '%s'; its fabric stays untouched", provider->name);
		return NULL;
	}
	return channel_use(plans) ? plans : NULL;
}

static int intercept(enum op op, union arguments *arguments, void *real, const void *caller,
		     const char *provider, enum endpoint_type type)
{
	struct channel_plans *plans = channel_for(op, real, caller, provider, type);

	return (int)dispatch(op, arguments,
			     plans ? &(struct object){ .channel = &plans->channel } : NULL, real,
			     caller);
}

#define INTERCEPT(id, provider, type, args)                                                   \
	intercept(OP_##id, &(union arguments){ .id = { UNWRAP args } }, (void *)real, caller, \
		  provider, type)

int exports_getinfo(getinfo_fn real, const void *caller, uint32_t version, const char *node,
		    const char *service, uint64_t flags, const struct fi_info *hints,
		    struct fi_info **info)
{
	const int result = INTERCEPT(getinfo, info_provider(hints), info_type(hints),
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
	result = INTERCEPT(setup_fabric, MEMBER(attr, prov_name), ENDPOINT_NONE,
			   (attr, fabric, context));
	opening_calls--;
	return result;
}

int exports_fabric2(setup_fabric2_fn real, const void *caller, struct fi_info *info,
		    struct fid_fabric **fabric, uint64_t flags, void *context)
{
	int result;

	opening_calls++;
	result = INTERCEPT(setup_fabric2, info_provider(info), ENDPOINT_NONE,
			   (info, fabric, flags, context));
	opening_calls--;
	return result;
}
