#include "loader/real.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

#include "loader/got/needs.h"
#include "loader/got/scope.h"
#include "objects/module.h"
#include "results/writer.h"

static bool joined_late;

struct wanted {
	const char *name;
	const char *version; /* NULL for a libfabric that was built without symbol versions */
};

static void *look_in(void *handle, const struct wanted *wanted)
{
	const struct module own = module_at((const void *)real_find);
	void *found = wanted->version ? dlvsym(handle, wanted->name, wanted->version)
				      : dlsym(handle, wanted->name);

	return range_holds(&own.range, found) ? NULL : found;
}

/* Never loads anything: a libfabric found by name may not be the program's own. */
static void *look_in_dependencies(const char *path, const struct wanted *wanted)
{
	void *handle = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	void *found;

	if (!handle)
		return NULL;
	found = look_in(handle, wanted);
	dlclose(handle);
	return found;
}

struct nth_module {
	size_t left;
	char path[PATH_MAX];
};

static int copy_nth_path(struct dl_phdr_info *info, size_t size, void *data)
{
	struct nth_module *nth = data;

	(void)size;
	if (nth->left--)
		return 0;
	snprintf(nth->path, sizeof(nth->path), "%s", info->dlpi_name);
	return 1;
}

/*
 * Searches every object, for when a tail call hides the caller. They are taken one at a time, since
 * dlopen() inside dl_iterate_phdr() can deadlock.
 */
static void *look_everywhere(const struct wanted *wanted)
{
	struct nth_module nth;
	void *found = NULL;

	for (size_t i = 0; !found; i++) {
		nth.left = i;
		if (!dl_iterate_phdr(copy_nth_path, &nth))
			break;
		found = look_in_dependencies(nth.path, wanted);
	}
	return found;
}

/* To a library that dlopen() brought in, RTLD_NEXT means the scope of that call. */
static void *look_globally(const struct wanted *wanted)
{
	if (!RELAXED_LOAD(&joined_late))
		return look_in(RTLD_NEXT, wanted);
	return look_in_dependencies(module_at(scope_find_global(wanted->name)).path, wanted);
}

struct binding {
	const void *caller;
	const void *target;
};

static bool keeps_target_loaded(const struct image *image, void *data)
{
	const struct binding *binding = data;

	return image_holds(image, binding->caller) && needs_include(image, binding->target);
}

/* In the loader's own order: the global scope, then the caller's. */
static void *look_up(const struct wanted *wanted, const void *caller)
{
	void *found = look_globally(wanted);

	if (found && !scope_each(keeps_target_loaded, &(struct binding){ caller, found }))
		scope_pin_global(wanted->name);
	if (!found)
		found = look_in_dependencies(module_at(caller).path, wanted);
	return found ? found : look_everywhere(wanted);
}

void *real_find(const char *name, const char *version, const void *caller)
{
	static bool said;
	KEEP_ERRNO();
	void *found = look_up(&(struct wanted){ name, version }, caller);

	if (!found)
		found = look_up(&(struct wanted){ name, NULL }, caller);
	dlerror(); /* the misses above are not the program's */
	if (!found)
		complain_once(&said, "%s was called, but no libfabric is loaded", name);
	return found;
}

struct pair {
	const void *first;
	const void *second;
	bool is_in_order;
};

static int meet_either(struct dl_phdr_info *info, size_t size, void *data)
{
	struct pair *pair = data;
	struct image image;

	(void)size;
	if (!image_read(&image, info))
		return 0;
	pair->is_in_order = image_holds(&image, pair->first);
	return pair->is_in_order || image_holds(&image, pair->second);
}

static bool was_loaded_before(const void *first, const void *second)
{
	struct pair pair = { first, second, false };

	dl_iterate_phdr(meet_either, &pair);
	return pair.is_in_order;
}

/*
 * In the other cases the answer depends on RTLD_DEEPBIND, and on whether a library was loaded with
 * the program.
 */
static bool is_certain(const void *handle, const void *caller, const void *own, const void *global)
{
	if (!global)
		return true;
	if (handle == RTLD_DEFAULT)
		return !own || own == global;
	return !*module_at(caller).path || (own == global && was_loaded_before(caller, own));
}

static bool binds_to_lfi(const struct wanted *wanted)
{
	return wanted->version && dlvsym(RTLD_DEFAULT, wanted->name, wanted->version) &&
	       !look_in(RTLD_DEFAULT, wanted);
}

void *real_predict(void *handle, const char *name, const char *version, const void *caller,
		   bool *is_unsure)
{
	KEEP_ERRNO();
	const struct wanted wanted = { name, version };
	const struct module asker = module_at(caller);
	const void *first = scope_find_global(name);
	void *own = look_in_dependencies(asker.path, &wanted);
	void *global = first ? look_in_dependencies(module_at(first).path, &wanted) : NULL;

	/*
	 * A caller that defines the function is libfabric or an interposer. The call has already
	 * passed lfi, so it is not redirected.
	 */
	if (range_holds(&asker.range, own) || range_holds(&asker.range, first))
		return NULL;
	if (!own && handle == RTLD_DEFAULT && binds_to_lfi(&wanted))
		return NULL;
	*is_unsure = !is_certain(handle, caller, own, global);
	/* What RTLD_DEFAULT finds outside the caller's dependencies outlives its dlclose(). */
	if (global && !own && handle == RTLD_DEFAULT)
		scope_pin_global(name);
	dlerror();
	if (*is_unsure)
		return NULL;
	return own ? own : global;
}

bool real_lfi_is_global(void)
{
	return scope_find_global("lfi_attach") != NULL;
}

bool real_make_lfi_global(void)
{
	if (real_lfi_is_global())
		return true;
	RELAXED_STORE(&joined_late, true);
	if (dlopen(module_at((const void *)real_find).path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL))
		return true;
	dlerror();
	return false;
}
