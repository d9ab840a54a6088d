#include "cli/symbols/names.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef char *demangle_fn(const char *symbol, char *buffer, size_t *size, int *status);

static char *cxx_name(const char *symbol)
{
	static demangle_fn *demangle;
	static bool was_tried;
	int status;

	if (!was_tried) {
		void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

		was_tried = true;
		demangle = library ? (demangle_fn *)dlsym(library, "__cxa_demangle") : NULL;
	}
	return demangle ? demangle(symbol, NULL, NULL, &status) : NULL;
}

/* gfortran makes __MODULE_MOD_NAME, and Intel's compilers MODULE_mp_NAME_. */
static char *fortran_name(const char *symbol)
{
	const char *gnu = strstr(symbol, "_MOD_"), *intel = strstr(symbol, "_mp_");
	char *name;
	int length = -1;

	if (gnu && gnu > symbol + 2 && strncmp(symbol, "__", 2) == 0)
		length = asprintf(&name, "%.*s::%s", (int)(gnu - symbol - 2), symbol + 2, gnu + 5);
	else if (intel && strlen(intel) > 5 && intel[strlen(intel) - 1] == '_')
		length = asprintf(&name, "%.*s::%.*s", (int)(intel - symbol), symbol,
				  (int)strlen(intel) - 5, intel + 4);
	return length < 0 ? NULL : name;
}

char *readable_name(const char *symbol, const char *declared)
{
	/* Compilers name the parts and copies of a function NAME.part.0, and versions NAME@V1. */
	char *bare = symbol ? strndup(symbol, strcspn(symbol, ".@")) : NULL, *name = NULL;

	if (bare)
		name = strncmp(bare, "_Z", 2) == 0 ? cxx_name(bare) : fortran_name(bare);
	if (!name && !declared)
		return bare;
	free(bare);
	return name ? name : strdup(declared);
}
