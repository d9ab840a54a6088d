/* A plugin that prints what the loader answers to questions that depend on who asks. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void use(void);

static void print(const char *question, const void *answer)
{
	const char *error = dlerror();

	printf("[\"%s\", %s, \"%s\"]\n", question, answer ? "true" : "false", error ? error : "");
}

static void print_library(const char *question, const char *name)
{
	void *library = dlopen(name, RTLD_NOW);

	print(question, library);
	if (!library)
		return;
	print("on a handle", dlsym(library, "leaf"));
	print("missing on a handle", dlsym(library, "fi_getinfo"));
	print("missing version on a handle", dlvsym(library, "fi_fabric", "FABRIC_9.9"));
	dlclose(library);
}

void use(void)
{
	print_library("RUNPATH", "libleaf.so");
	print_library("ORIGIN", "$ORIGIN/libleaf.so");
	print_library("missing library", "libmissing.so");
	print("default, own", dlsym(RTLD_DEFAULT, "use"));
	print("default, libfabric's", dlsym(RTLD_DEFAULT, "fi_getinfo"));
	print("next, libfabric's", dlsym(RTLD_NEXT, "fi_getinfo"));
	print("next, own", dlsym(RTLD_NEXT, "use"));
	print("next, libc's", dlsym(RTLD_NEXT, "puts"));
	print("next, missing version", dlvsym(RTLD_NEXT, "puts", "NONE"));
}
