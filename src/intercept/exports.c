#include "intercept/exports.h"

#include <string.h>

#include "intercept/demand.h"
#include "intercept/dispatch.h"
#include "intercept/library.h"
#include "intercept/lineage.h"
#include "intercept/process.h"
#include "intercept/publish.h"
#include "intercept/refusal.h"
#include "objects/domains.h"
#include "results/layout_setup.h"
#include "runtime/facts.h"

static THREAD_LOCAL uint32_t opening_calls;
/* The real function, while this thread is inside the program's own fi_getinfo(). */
static THREAD_LOCAL getinfo_fn asked_getinfo;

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

static bool is_noted(const void *real, const void *caller)
{
	return process_is_active() && process.matched && !is_from_libfabric(real, caller);
}

static int intercept(enum op op, union arguments *arguments, void *function, const void *caller,
		     struct channel_plans *plans)
{
	return (int)dispatch(op, arguments,
			     plans ? &(struct object){ .channel = &plans->channel } : NULL,
			     function, caller);
}

/* It stands behind the rules, so a failure that lfi injects is not taken for libfabric's. */
static int ask_and_note(uint32_t version, const char *node, const char *service, uint64_t flags,
			const struct fi_info *hints, struct fi_info **info)
{
	const int result = asked_getinfo(version, node, service, flags, hints, info);

	refusal_note_answer((const void *)asked_getinfo,
			    &(struct getinfo_request){ version, node, service, flags, hints },
			    result);
	if (!result) {
		demand_of_answers(version, flags, hints, *info);
		__atomic_fetch_or(&this_process.asked_order,
				  hints ? MEMBER(hints->tx_attr, msg_order) |
						  MEMBER(hints->rx_attr, msg_order)
					: 0,
				  __ATOMIC_RELAXED);
		RELAXED_STORE(&this_process.has_asked, true);
	}
	return result;
}

/* A job without files is told that its MPI did not call libfabric, so a rank that did needs one. */
static void publish_if_mpi_rank(void)
{
	const struct provider *any = lineage_has_mpi_launcher() ? provider_find("") : NULL;

	if (any && any->has_rules)
		publish_process();
}

int exports_getinfo(getinfo_fn real, const void *caller, uint32_t version, const char *node,
		    const char *service, uint64_t flags, const struct fi_info *hints,
		    struct fi_info **info)
{
	union arguments arguments = { .getinfo = { version, node, service, flags, hints, info } };
	struct channel_plans *plans = channel_for(OP_getinfo, (const void *)real, caller,
						  info_provider(hints), info_type(hints));
	/* An old version of the function may end in a jump to the newest, which hides its caller.
	 */
	const bool notes = !asked_getinfo && is_noted((const void *)real, caller);
	int result;

	if (notes)
		asked_getinfo = real;
	result = intercept(OP_getinfo, &arguments, (void *)(notes ? ask_and_note : real), caller,
			   plans);
	if (notes) {
		asked_getinfo = NULL;
		publish_if_mpi_rank();
		library_note((const void *)real, 0);
	}
	/* As libfabric does, so that an injected failure leaves nothing to free. */
	if (result < 0 && info && process_is_active())
		*info = NULL;
	return result;
}

static int open_fabric(enum op op, union arguments *arguments, void *real, const void *caller,
		       const struct fi_fabric_attr *attr)
{
	struct channel_plans *plans;
	bool has_file;
	int result;

	opening_calls++;
	plans = channel_for(op, real, caller, MEMBER(attr, prov_name), ENDPOINT_NONE);
	result = intercept(op, arguments, real, caller, plans);
	opening_calls--;
	if (opening_calls || asked_getinfo || !is_noted(real, caller))
		return result;
	has_file = library_note(real, result ? 0 : LIBRARY_OPENED_FABRIC);
	if (result)
		return result;
	refusal_end();
	if (has_file && MEMBER(attr, prov_name) && !(plans && plans->provider->has_rules))
		domains_note_fabric(attr);
	return result;
}

int exports_fabric(setup_fabric_fn real, const void *caller, struct fi_fabric_attr *attr,
		   struct fid_fabric **fabric, void *context)
{
	return open_fabric(OP_setup_fabric,
			   &(union arguments){ .setup_fabric = { attr, fabric, context } },
			   (void *)real, caller, attr);
}

int exports_fabric2(setup_fabric2_fn real, const void *caller, struct fi_info *info,
		    struct fid_fabric **fabric, uint64_t flags, void *context)
{
	return open_fabric(OP_setup_fabric2,
			   &(union arguments){ .setup_fabric2 = { info, fabric, flags, context } },
			   (void *)real, caller, MEMBER(info, fabric_attr));
}
