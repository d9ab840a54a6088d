#include "intercept/consumers.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "intercept/applied.h"
#include "objects/module.h"
#include "ops/rows.h"
#include "results/writer.h"
#include "runtime/lock.h"

/* The public header is written out for people to read. This holds it to the op table. */
#define OP(id, family, group, table, slot, name, ret, traits, params, ...)                   \
	_Static_assert(__builtin_types_compatible_p(__typeof__(((struct lfi_hooks *)0)->id), \
						    ret(*)(UNWRAP params, id##_fn, void *)), \
		       "the hook of " name " differs from its row");
#include "ops/table.def"

static const uint16_t hook_offsets[OP_COUNT] = {
#define OP(id, ...) [OP_##id] = offsetof(struct lfi_hooks, id),
#include "ops/table.def"
};

struct consumer consumers[MAX_CONSUMERS];
static uint32_t registered;
static THREAD_LOCAL const char *loading_plugin;

uint32_t consumer_count(void)
{
	return ACQUIRE(&registered);
}

static void *pointer_at(const struct lfi_hooks *hooks, size_t offset)
{
	void *pointer;

	memcpy(&pointer, (const char *)hooks + offset, sizeof(pointer));
	return pointer;
}

void *consumer_hook(const struct consumer *consumer, enum op op)
{
	return pointer_at(&consumer->hooks, hook_offsets[op]);
}

/* There is no way to unregister, so a dlclose() must not take the hooks' code away. */
static void keep_loaded(const void *function)
{
	const struct module module = module_at(function);

	if (*module.path && !dlopen(module.path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
		dlerror();
}

static void inspect_hooks(const struct lfi_hooks *hooks, size_t size)
{
	static bool said_newer;

	for (size_t offset = sizeof(hooks->user); offset < size; offset += sizeof(void *)) {
		const void *function = pointer_at(hooks, offset);

		if (function && offset < sizeof(*hooks))
			keep_loaded(function);
		else if (function)
			complain_once(&said_newer,
				      "a consumer has hooks of a newer lfi; those will not run");
	}
}

static int append(const struct lfi_hooks *hooks, size_t size)
{
	LOCKED();

	if (registered == MAX_CONSUMERS)
		return -FI_EINVAL;
	memcpy(&consumers[registered].hooks, hooks, size < sizeof(*hooks) ? size : sizeof(*hooks));
	consumers[registered].plugin = loading_plugin;
	RELEASE(&registered, registered + 1);
	return 0;
}

int consumer_add(const struct lfi_hooks *hooks, size_t size)
{
	if (!hooks || !size || size % sizeof(void *))
		return -FI_EINVAL;
	inspect_hooks(hooks, size);
	return append(hooks, size);
}

/* A plugin keeps to the rules that name it, and to those that name none. */
uint32_t consumers_of_rule(const struct rule *rule, uint32_t count)
{
	uint32_t set = 0;

	for (uint32_t i = 0; i < count; i++) {
		const char *plugin = RELAXED_LOAD(&consumers[i].plugin);

		if (!plugin || !rule->plugin || !strcmp(plugin, rule->plugin))
			set |= UINT32_C(1) << i;
	}
	return set;
}

static const void *first_hook(const struct consumer *consumer)
{
	const void *hook = NULL;

	for (size_t offset = sizeof(void *); !hook && offset < sizeof(consumer->hooks);
	     offset += sizeof(void *))
		hook = pointer_at(&consumer->hooks, offset);
	return hook;
}

/* The plugin may have been loaded before, by a preload or as another plugin's dependency. */
static bool claim_consumers(const char *plugin, void *handle)
{
	struct link_map *map = NULL;
	struct module module = { 0 };
	bool has_any = false;

	if (!dlinfo(handle, RTLD_DI_LINKMAP, &map))
		module = module_at(map->l_ld);
	for (uint32_t i = consumer_count(); i--;) {
		const char *owner = RELAXED_LOAD(&consumers[i].plugin);

		if (range_holds(&module.range, first_hook(&consumers[i])))
			RELAXED_STORE(&consumers[i].plugin, owner = plugin);
		has_any |= owner && !strcmp(owner, plugin);
	}
	return has_any;
}

static bool load_plugin(const struct rule *rule)
{
	static bool said_idle;
	void *handle;

	loading_plugin = rule->plugin;
	handle = dlopen(rule->plugin, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	loading_plugin = NULL;
	if (!handle)
		process_reject_config(rule->place, dlerror());
	else if (!claim_consumers(rule->plugin, handle))
		complain_once(&said_idle,
			      "%s: plugin %s has no constructor that calls lfi_register()",
			      rule->place, rule->plugin);
	return handle;
}

/*
 * Threads that arrive together all load, and wait for one another on the loader's lock. A lock of
 * lfi's own could deadlock with a constructor that calls libfabric.
 */
void consumers_load_plugins(void)
{
	static bool loaded;

	if (ACQUIRE(&loaded) || loading_plugin)
		return;
	for (size_t i = 0; i < process.config.rule_count; i++) {
		const struct rule *rule = &process.config.rules[i];

		if (rule->plugin && process.applies[i] && !load_plugin(rule))
			return;
	}
	RELEASE(&loaded, true);
}
