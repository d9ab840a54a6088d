/* Stand-ins for libfabric's exported functions, each tied to one copy and version of it. */
#ifndef LFI_LOADER_FORWARD_H
#define LFI_LOADER_FORWARD_H

#include "intercept/exports.h"
#include "loader/attach_state.h"
#include "loader/got/got.h"

/* Name, type, parameters and arguments. */
/* clang-format off */
#define SIGNATURE_GETINFO getinfo, getinfo_fn,                                          \
	(uint32_t version, const char *node, const char *service, uint64_t flags,       \
	 const struct fi_info *hints, struct fi_info **info),                           \
	(version, node, service, flags, hints, info)
#define SIGNATURE_FABRIC fabric, setup_fabric_fn,                                       \
	(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context),       \
	(attr, fabric, context)
#define SIGNATURE_FABRIC2 fabric2, setup_fabric2_fn,                                    \
	(struct fi_info *info, struct fid_fabric **fabric, uint64_t flags, void *context), \
	(info, fabric, flags, context)
/* clang-format on */

/* Makes a signature four arguments of @macro. */
#define APPLY(macro, ...) macro(__VA_ARGS__)

#define FORWARD(name, real, caller, args) \
	(attach_is_stopped() ? real args : exports_##name(real, caller, UNWRAP args))

extern struct got_set forward_set;

#endif
