/* Does the steps in its arguments, in order: STEP or STEP=VALUE. The list is at the end. */
#include "host.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

/* Only in the hosts that are linked with libfabric. */
void use(void) __attribute__((weak));

static int (*attach)(void), (*detach)(void);
static void *plugin, *library;
static int binding = RTLD_LAZY;

void *load(const char *path, int flags)
{
	void *handle = dlopen(path, flags);

	if (!handle)
		die("%s", dlerror());
	return handle;
}

static void step_lfi(const char *path)
{
	void *lfi = load(path, RTLD_NOW);

	attach = (int (*)(void))dlsym(lfi, "lfi_attach");
	detach = (int (*)(void))dlsym(lfi, "lfi_detach");
}

void step_attach(const char *unused)
{
	(void)unused;
	if (attach())
		die("cannot attach");
}

void step_detach(const char *unused)
{
	(void)unused;
	if (detach())
		die("cannot detach");
}

static void step_bind_now(const char *unused)
{
	(void)unused;
	binding = RTLD_NOW;
}

static void step_local(const char *path)
{
	plugin = load(path, binding);
}

static void step_global(const char *path)
{
	plugin = load(path, binding | RTLD_GLOBAL);
}

static void step_library(const char *path)
{
	library = load(path, binding | RTLD_GLOBAL);
}

static void step_release(const char *path)
{
	dlclose(library);
	printf("\"%s\"\n", dlopen(path, RTLD_LAZY | RTLD_NOLOAD) ? "kept" : "unloaded");
}

static void step_deep(const char *path)
{
	plugin = load(path, binding | RTLD_DEEPBIND);
}

static void step_close(const char *path)
{
	dlclose(plugin);
	plugin = NULL;
	if (dlopen(path, RTLD_LAZY | RTLD_NOLOAD))
		die("%s is still loaded", path);
}

void step_use(const char *unused)
{
	(void)unused;
	(plugin ? (void (*)(void))dlsym(plugin, "use") : use)();
}

static void step_protections(const char *unused)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[4096];

	(void)unused;
	if (!maps)
		die("no maps");
	printf("[");
	while (fgets(line, sizeof(line), maps)) {
		if (strstr(line, "/loading/") || strstr(line, ".so"))
			printf("\"%.*s\", ", (int)strcspn(line, "\n"), line);
	}
	printf("\"end\"]\n");
	fclose(maps);
}

/* Counts the pointers to lfi in an object's initialised data, which is where its GOT is. */
__attribute__((no_sanitize("address", "thread"))) static int
count_pointers(struct dl_phdr_info *info, size_t size, void *count)
{
	(void)size;
	if (!strstr(info->dlpi_name, "libuser_") && !strstr(info->dlpi_name, "libleaf"))
		return 0;
	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *header = &info->dlpi_phdr[i];
		void *const *words = (void *const *)(info->dlpi_addr + header->p_vaddr);
		Dl_info target;

		if (header->p_type != PT_LOAD || !(header->p_flags & PF_W))
			continue;
		/* Those with a name are exports, which the loader itself has bound. */
		for (size_t word = 0; word < header->p_filesz / sizeof(*words); word++)
			*(int *)count += dladdr(words[word], &target) && !target.dli_sname &&
					 strstr(target.dli_fname, "liblfi.so");
	}
	return 0;
}

static void step_patched(const char *unused)
{
	int count = 0;

	(void)unused;
	dl_iterate_phdr(count_pointers, &count);
	printf("%d\n", count);
}

static const struct step {
	const char *name;
	void (*run)(const char *value);
} steps[] = {
	{ "lfi", step_lfi }, /* loads it from that path */
	{ "attach", step_attach },
	{ "detach", step_detach },
	{ "bind_now", step_bind_now }, /* for the plugins that follow */
	{ "local", step_local },       /* these three load a plugin */
	{ "global", step_global },
	{ "deep", step_deep },
	{ "library", step_library }, /* loads one globally that is no plugin */
	{ "release", step_release }, /* closes that one, and prints what became of it */
	{ "close", step_close },     /* the plugin, and checks that the path is unloaded */
	{ "use", step_use },	     /* calls the plugin's use(), or else the host's */
	{ "protections", step_protections },
	{ "patched", step_patched }, /* prints how many slots of the plugins are */
	{ "race", step_race },
	{ "fork", step_fork },
	{ "look_up", step_look_up },
	{ "look_up_in_child", step_look_up_in_child },
	{ NULL, NULL },
};

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		char *value = argv[i];
		const char *name = strsep(&value, "=");
		const struct step *step = steps;

		while (step->name && strcmp(step->name, name))
			step++;
		if (!step->name)
			die("no step %s", name);
		step->run(value);
		fflush(stdout);
	}
	return 0;
}
