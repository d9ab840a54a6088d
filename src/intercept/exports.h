/* What lfi does at libfabric's exported functions, once the loader has found the real one. */
#ifndef LFI_INTERCEPT_EXPORTS_H
#define LFI_INTERCEPT_EXPORTS_H

#include "ops/rows.h"

/* @caller is an address in the code that made the call. */
int exports_getinfo(getinfo_fn real, const void *caller, uint32_t version, const char *node,
		    const char *service, uint64_t flags, const struct fi_info *hints,
		    struct fi_info **info);
int exports_fabric(setup_fabric_fn real, const void *caller, struct fi_fabric_attr *attr,
		   struct fid_fabric **fabric, void *context);
int exports_fabric2(setup_fabric2_fn real, const void *caller, struct fi_info *info,
		    struct fid_fabric **fabric, uint64_t flags, void *context);

/* Whether this thread is inside one of the last two. */
bool exports_are_opening(void);

#endif
