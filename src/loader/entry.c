/*
 * libfabric's entry points, in each of their versions. A caller's version says how long its
 * structs are, so it must reach the same version of the real function.
 *
 * None is a default version. So the static linker never binds a program to these, and a program
 * that probes for libfabric with dlsym() does not mistake lfi for it.
 */
#include "fabric/exports.h"
#include "fabric/process.h"
#include "loader/real.h"

#define ENTRY(name, major, minor, type, params, args)                                        \
	__attribute__((visibility("default"))) int entry_##name##_##major##_##minor params;  \
	int entry_##name##_##major##_##minor params                                          \
	{                                                                                    \
		const void *caller = __builtin_return_address(0);                            \
		const type real =                                                            \
			(type)real_find("fi_" #name, "FABRIC_" #major "." #minor, caller);   \
                                                                                             \
		return real ? exports_##name(real, caller, UNWRAP args) : -FI_ENOSYS;        \
	}                                                                                    \
	__asm__(".symver entry_" #name "_" #major "_" #minor ", fi_" #name "@FABRIC_" #major \
		"." #minor)

/* clang-format off */
#define GETINFO(major, minor)                                                            \
	ENTRY(getinfo, major, minor, getinfo_fn,                                         \
	      (uint32_t version, const char *node, const char *service, uint64_t flags,  \
	       const struct fi_info *hints, struct fi_info **info),                      \
	      (version, node, service, flags, hints, info))
#define FABRIC(major, minor)                                                             \
	ENTRY(fabric, major, minor, setup_fabric_fn,                                     \
	      (struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context),  \
	      (attr, fabric, context))

GETINFO(1, 0);
GETINFO(1, 1);
GETINFO(1, 2);
GETINFO(1, 3);
GETINFO(1, 7);
GETINFO(1, 8);
GETINFO(1, 9);
GETINFO(1, 10);
FABRIC(1, 0);
FABRIC(1, 1);
ENTRY(fabric2, 1, 8, setup_fabric2_fn,
      (struct fi_info *info, struct fid_fabric **fabric, uint64_t flags, void *context),
      (info, fabric, flags, context));
/* clang-format on */

__attribute__((constructor)) static void start(void)
{
	process_init();
}

__attribute__((destructor)) static void finish(void)
{
	process_exit();
}
