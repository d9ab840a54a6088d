#include "cli/symbols/libdw.h"

#include <dlfcn.h>

struct libdw dw;

static bool find_functions(void *library)
{
	bool has_all = true;

#define FIND(name)                                            \
	dw.name = (__typeof__(dw.name))dlsym(library, #name); \
	has_all &= dw.name != NULL;
	EACH_LIBDW_FUNCTION(FIND)
#undef FIND
	return has_all;
}

bool libdw_load(void)
{
	static bool was_tried, is_loaded;

	if (!was_tried) {
		void *library = dlopen("libdw.so.1", RTLD_LAZY);

		was_tried = true;
		is_loaded =
			library && find_functions(library) && dw.elf_version(EV_CURRENT) != EV_NONE;
	}
	return is_loaded;
}
