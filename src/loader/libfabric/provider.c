/*
 * The provider behind FI_HOOK=lfi. Once installed, it is loaded into every program that uses
 * libfabric, so it leaves liblfi.so alone until the hook is called.
 */
#include <dlfcn.h>
#include <limits.h>
#include <rdma/fabric.h>
#include <rdma/fi_errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/say.h"
#include "loader/hook.h"

#define LIBRARY "liblfi.so"

/* As in <rdma/providers/fi_prov.h>, which libfabric 1.15 does not install. */
struct fi_provider {
	uint32_t version;
	uint32_t fi_version;
	struct fi_context context;
	const char *name;
	void *getinfo;
	int (*fabric)(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context);
	void (*cleanup)(void);
};

static void *open_from_parent_folder(void)
{
	char self[PATH_MAX], path[PATH_MAX + sizeof("/../" LIBRARY)];
	Dl_info own;

	if (!dladdr((void *)open_from_parent_folder, &own) || !realpath(own.dli_fname, self))
		return NULL;
	*strrchr(self, '/') = '\0';
	snprintf(path, sizeof(path), "%s/../" LIBRARY, self);
	return dlopen(path, RTLD_NOW);
}

/* One that is already there comes first: two would count everything twice. */
static void *open_library(void)
{
	void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_NOLOAD);

	if (!library)
		library = open_from_parent_folder();
	return library ? library : dlopen(LIBRARY, RTLD_NOW);
}

/* A hook gets the open fabric in @attr, and that fabric's provider as its context. */
static int hook_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context)
{
	static bool said;
	const struct fi_provider *provider = context;
	void *library = open_library();
	__typeof__(lfi_hook_fabric) *hook = library ? dlsym(library, "lfi_hook_fabric") : NULL;

	*fabric = attr->fabric;
	if (hook)
		hook(attr->fabric, provider->name);
	else if (!__atomic_test_and_set(&said, __ATOMIC_RELAXED))
		say("FI_HOOK=lfi has no effect: %s", dlerror());
	return hook ? 0 : -FI_ENOSYS;
}

__attribute__((visibility("default"))) struct fi_provider *fi_prov_ini(void);
struct fi_provider *fi_prov_ini(void)
{
	/* Having no getinfo is what makes it a hook. */
	static struct fi_provider provider = { .version = FI_VERSION(1, 0),
					       .fi_version = FI_VERSION(1, 17),
					       .name = "ofi_hook_lfi",
					       .fabric = hook_fabric };

	return &provider;
}
