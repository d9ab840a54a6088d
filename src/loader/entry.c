/*
 * libfabric's entry points, in each of their versions. A caller's version says how long its
 * structs are, so it must reach the same version of the real function.
 *
 * None is a default version. So the static linker never binds a program to these, and a program
 * that probes for libfabric with dlsym() does not mistake lfi for it.
 */
#include "base/asan.h"
#include "intercept/process.h"
#include "intercept/publish.h"
#include "loader/attach.h"
#include "loader/forward.h"
#include "loader/real.h"

#define ENTRY(major, minor, name, type, params, args)                                        \
	__attribute__((visibility("default"))) int entry_##name##_##major##_##minor params;  \
	int entry_##name##_##major##_##minor params                                          \
	{                                                                                    \
		const void *caller = __builtin_return_address(0);                            \
		const type real =                                                            \
			(type)real_find("fi_" #name, "FABRIC_" #major "." #minor, caller);   \
                                                                                             \
		return real ? FORWARD(name, real, caller, args) : -FI_ENOSYS;                \
	}                                                                                    \
	__asm__(".symver entry_" #name "_" #major "_" #minor ", fi_" #name "@FABRIC_" #major \
		"." #minor)

#define GETINFO(major, minor) APPLY(ENTRY, major, minor, SIGNATURE_GETINFO)
#define FABRIC(major, minor) APPLY(ENTRY, major, minor, SIGNATURE_FABRIC)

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
APPLY(ENTRY, 1, 8, SIGNATURE_FABRIC2);

/*
 * ASan insists on being first so that nothing hides its malloc() and the like, and lfi hides none
 * of them. It asks before any constructor has run.
 */
__attribute__((visibility("default"))) const char *entry_asan_options(void);
const char *entry_asan_options(void)
{
	return ASAN_ANY_ORDER;
}
__asm__(".symver entry_asan_options, __asan_default_options@FABRIC_1.0");

__attribute__((constructor)) static void start(void)
{
	process_start();
	attach_at_load();
}

__attribute__((destructor)) static void finish(void)
{
	publish_exit();
}
