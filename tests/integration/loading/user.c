/* Opens and closes one fabric, and prints which library made it. */
#include <dlfcn.h>
#include <rdma/fabric.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef OLD_VERSIONS
__asm__(".symver fi_dupinfo, fi_dupinfo@FABRIC_1.0");
__asm__(".symver fi_fabric, fi_fabric@FABRIC_1.0");
__asm__(".symver fi_freeinfo, fi_freeinfo@FABRIC_1.0");
__asm__(".symver fi_getinfo, fi_getinfo@FABRIC_1.0");
#endif

/* With SCOPE, functions come from dlsym() on that pseudo-handle. */
#ifdef SCOPE
#define FUNCTION(name) ((__typeof__(name) *)dlsym(SCOPE, #name))
#else
#define FUNCTION(name) name
#endif

/* Otherwise a direct call keeps libfabric among the dependencies. */
#ifdef UNLINKED
#define fi_freeinfo(info) FUNCTION(fi_freeinfo)(info)
#endif

#ifdef USE_IN_CONSTRUCTOR
__attribute__((constructor))
#endif
void use(void);

void use(void)
{
	struct fi_info *hints = FUNCTION(fi_dupinfo)(NULL), *offers;
	struct fid_fabric *fabric;
	Dl_info maker;

	if (!hints)
		abort();
	hints->fabric_attr->prov_name = strdup("sockets");
	if (FUNCTION(fi_getinfo)(FI_VERSION(1, 4), NULL, NULL, 0, hints, &offers) ||
	    FUNCTION(fi_fabric)(offers->fabric_attr, &fabric, NULL) ||
	    !dladdr((void *)fabric->ops->trywait, &maker) || fi_close(&fabric->fid))
		abort();
	printf("\"%s\"\n", basename(maker.dli_fname));
	fi_freeinfo(offers);
	fi_freeinfo(hints);
}
