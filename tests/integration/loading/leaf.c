/* A library that is quick to load, and has two slots that lfi patches. */
#include <dlfcn.h>

void *leaf(void);
void *look_up(void *handle, const char *name, const char *version);

void *leaf(void)
{
	return dlsym(RTLD_DEFAULT, "leaf");
}

void *look_up(void *handle, const char *name, const char *version)
{
	return dlvsym(handle, name, version);
}
