/* How libfabric finds the provider. */
#include <rdma/providers/fi_prov.h>
#include <string.h>

#include "provider.h"

struct fi_provider *fi_prov_ini(void);

static int offer(uint32_t version, const char *node, const char *service, uint64_t flags,
		 const struct fi_info *hints, struct fi_info **info)
{
	const struct mock_call call = { "exported",
					"getinfo",
					5,
					{ version, (uintptr_t)node, (uintptr_t)service, flags,
					  (uintptr_t)hints } };

	/* rxm and rxd look for other types of endpoint to layer themselves on. */
	if (info_type(hints) != ENDPOINT_NONE && info_type(hints) != ENDPOINT_RDM)
		return -FI_ENODATA;
	if (script_takes(&call) && mock_script.result)
		return (int)mock_script.result;
	*info = fi_allocinfo();
	if (!*info)
		return -FI_ENOMEM;
	(*info)->caps = MEMBER(hints, caps) & FI_HMEM;
	(*info)->ep_attr->type = FI_EP_RDM;
	(*info)->fabric_attr->name = strdup("mock");
	(*info)->domain_attr->name = strdup("mock");
	return 0;
}

static int fabric(struct fi_fabric_attr *attr, struct fid_fabric **opened, void *context)
{
	const struct mock_call call = {
		"exported", "fabric", 3, { (uintptr_t)attr, (uintptr_t)opened, (uintptr_t)context }
	};

	if (script_takes(&call) && mock_script.result)
		return (int)mock_script.result;
	return open_fabric(opened);
}

struct fi_provider *fi_prov_ini(void)
{
	/* libfabric passes over a provider that is older than the API which a program asks for. */
	static struct fi_provider provider = { .version = FI_VERSION(1, 0),
					       .fi_version = FI_VERSION(1, 17),
					       .name = "mock",
					       .getinfo = offer,
					       .fabric = fabric };

	quirks_read();
	return &provider;
}
