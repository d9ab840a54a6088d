/*
 * Calls libfabric as a program linked long ago would: through the symbol versions in getinfo= and
 * fabric=, with that time's shorter structs. Only members that never moved are touched.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "fixture/fixture.h"

static void *versioned(const char *symbol, const char *version)
{
	void *function = dlvsym(RTLD_DEFAULT, symbol, version);

	if (!function)
		die("no %s@%s", symbol, version);
	return function;
}

#define VERSIONED(symbol, version) ((__typeof__(symbol) *)versioned(#symbol, version))

int main(int argc, char **argv)
{
	struct fi_info *hints, *offers;
	struct fid_fabric *fabric;
	size_t offer_count = 0;

	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	const char *info_version = argument("getinfo", "FABRIC_1.0");
	const char *fabric_version = argument("fabric", "FABRIC_1.0");
	arguments_done();

	hints = VERSIONED(fi_dupinfo, info_version)(NULL);
	if (!hints)
		die("out of memory");
	hints->caps = FI_MSG;
	hints->fabric_attr->prov_name = strdup(options.provider);
	CHECK(VERSIONED(fi_getinfo, info_version)(options.api_version, NULL, NULL, 0, hints,
						  &offers));
	CHECK(VERSIONED(fi_fabric, fabric_version)(offers->fabric_attr, &fabric, NULL));
	CHECK(fi_close(&fabric->fid));
	for (const struct fi_info *offer = offers; offer; offer = offer->next)
		offer_count++;
	printf("{\"provider\": \"%s\", \"offers\": %zu}\n", offers->fabric_attr->prov_name,
	       offer_count);
	VERSIONED(fi_freeinfo, info_version)(offers);
	VERSIONED(fi_freeinfo, info_version)(hints);
	return 0;
}
