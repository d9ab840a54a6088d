/*
 * No list of objects or slots is kept: what a slot holds says whether it is patched, and what it
 * held before. So nothing goes stale when an object is unloaded, or another takes its address.
 */
#include "loader/got/got.h"

#include "base/arch.h"
#include "loader/got/scope.h"
#include "loader/got/target.h"

/* These change only inside scope_hold(). */
static struct got_set *newest_set;
static uint64_t patched_loads;

static THREAD_LOCAL enum got_order expected_order;

struct pass {
	struct got_set *set;
	int (*treat)(const struct pass *pass, const struct image *image, struct got_symbol *symbol,
		     const Elf64_Rela *relocation);
	bool switching_on;
	size_t old_images; /* how many to leave out at the start of the list */
	size_t seen_images;
	int error;
};

static int index_of(void *const *functions, const void *function)
{
	for (int i = 0; i < GOT_MAX_REPLACEMENTS; i++) {
		if (functions[i] == function)
			return i;
	}
	return -1;
}

static bool is_unloaded(const struct got_symbol *symbol, int index)
{
	return symbol->next_is_definition[index] &&
	       target_classify(symbol->name, symbol->next[index]) != TARGET_DEFINITION;
}

/* A replacement keeps its target for as long as that exists, so no chain can become a loop. */
static void *replacement_for(struct got_symbol *symbol, void *target, enum target_kind kind)
{
	const int known = index_of(symbol->next, target);

	if (known >= 0)
		return symbol->replacements[known];
	for (int i = 0; i < GOT_MAX_REPLACEMENTS && symbol->replacements[i]; i++) {
		if (symbol->next[i] && !is_unloaded(symbol, i))
			continue;
		symbol->next_is_definition[i] = kind == TARGET_DEFINITION;
		RELEASE(&symbol->next[i], target);
		return symbol->replacements[i];
	}
	return NULL;
}

static void **slot_of(const struct image *image, const Elf64_Rela *relocation)
{
	return (void **)(image->base + relocation->r_offset);
}

static bool is_variable(const Elf64_Rela *relocation)
{
	return ELF64_R_TYPE(relocation->r_info) == ARCH_ABSOLUTE && !relocation->r_addend;
}

static int patch(const struct pass *pass, const struct image *image, struct got_symbol *symbol,
		 const Elf64_Rela *relocation)
{
	void **slot = slot_of(image, relocation);
	void *held = RELAXED_LOAD(slot), *target = held, *replacement;
	enum target_kind kind;

	if (held && !is_variable(relocation) && image_holds(image, held) && arch_is_lazy_stub(held))
		target = target_predict(
			image, symbol, image_wanted_version(image, ELF64_R_SYM(relocation->r_info)),
			(struct load_order){ expected_order, pass->old_images });
	if (!target)
		return 0;
	kind = target_classify(symbol->name, target);
	/* A variable that holds anything else was assigned by the program. */
	if (kind == TARGET_COVERED || (kind == TARGET_FOREIGN && is_variable(relocation)))
		return 0;
	/* A patcher that came after lfi stays in front of it. */
	if (kind == TARGET_FOREIGN && !pass->switching_on && index_of(symbol->next, target) < 0)
		return 0;
	replacement = replacement_for(symbol, target, kind);
	return replacement ? image_replace(image, slot, held, replacement) : -ENOSPC;
}

static int restore(const struct pass *pass, const struct image *image, struct got_symbol *symbol,
		   const Elf64_Rela *relocation)
{
	void **slot = slot_of(image, relocation);
	void *held = RELAXED_LOAD(slot);
	const int index = held ? index_of(symbol->replacements, held) : -1;

	(void)pass;
	return index < 0 ? 0 : image_replace(image, slot, held, symbol->next[index]);
}

/* An object that defines a symbol is its library or an interposer, and keeps its own calls. */
static struct got_symbol *symbol_of(const struct got_set *set, const struct image *image,
				    const Elf64_Rela *relocation)
{
	const uint32_t type = ELF64_R_TYPE(relocation->r_info);
	const Elf64_Sym *used = &image->symbols[ELF64_R_SYM(relocation->r_info)];

	if ((type != ARCH_JUMP_SLOT && type != ARCH_GLOB_DAT && !is_variable(relocation)) ||
	    used->st_shndx != SHN_UNDEF)
		return NULL;
	for (size_t i = 0; i < set->count; i++) {
		if (strcmp(image->strings + used->st_name, set->symbols[i].name))
			continue;
		if (!is_variable(relocation) ||
		    image_can_replace(image, slot_of(image, relocation)))
			return &set->symbols[i];
	}
	return NULL;
}

bool got_skips(const struct got_set *set, const struct image *image)
{
	const bool is_library = *image->path;

	for (const char *const *name = set->skipped; is_library && name && *name; name++) {
		if (image_find(image, *name, NULL))
			return true;
	}
	return image_is_lfi(image);
}

static bool treat_image(const struct image *image, void *data)
{
	struct pass *pass = data;

	if (pass->seen_images++ < pass->old_images || got_skips(pass->set, image))
		return false;
	for (size_t table = 0; table < ARRAY_SIZE(image->relocations); table++) {
		for (size_t i = 0; i < image->relocations[table].count; i++) {
			const Elf64_Rela *relocation = &image->relocations[table].items[i];
			struct got_symbol *symbol = symbol_of(pass->set, image, relocation);
			const int error = symbol ? pass->treat(pass, image, symbol, relocation) : 0;

			if (error)
				pass->error = error;
		}
	}
	return false;
}

static bool count_image(const struct image *image, void *count)
{
	(void)image;
	++*(size_t *)count;
	return false;
}

/* The loader appends, so the new objects are among the last. */
static size_t count_old_images(uint64_t loads)
{
	const uint64_t loaded_since = loads - patched_loads;
	size_t count = 0;

	scope_each(count_image, &count);
	return count > loaded_since ? count - loaded_since : 0;
}

struct update {
	struct got_set *starting; /* or NULL */
	uint64_t finished_loads;  /* these objects are known to be relocated */
	bool done;
	int error;
};

static void patch_sets(uint64_t loads, struct update *update)
{
	const size_t old_images = count_old_images(loads);

	for (struct got_set *set = newest_set; set; set = set->older) {
		const bool starting = set == update->starting;
		struct pass pass = { .set = set,
				     .treat = patch,
				     .switching_on = !set->on,
				     .old_images = starting ? 0 : old_images };

		if (starting)
			RELEASE(&set->on, true);
		if (set->on)
			scope_each(treat_image, &pass);
		if (pass.error)
			update->error = pass.error;
	}
	patched_loads = loads;
}

static void try_update(uint64_t loads, void *data)
{
	struct update *update = data;
	struct got_set *starting = update->starting;

	if (starting && !starting->listed) {
		starting->listed = true;
		starting->older = newest_set;
		RELEASE(&newest_set, starting);
	}
	if (loads == update->finished_loads) {
		patch_sets(loads, update);
		update->done = true;
	} else {
		update->finished_loads = loads;
		update->done = !starting && loads == patched_loads;
	}
}

static void find_global_definitions(void)
{
	for (struct got_set *set = ACQUIRE(&newest_set); set; set = set->older) {
		for (size_t i = 0; i < set->count; i++)
			RELAXED_STORE(&set->symbols[i].global,
				      scope_find_global(set->symbols[i].name));
	}
}

static void pin_global_definitions(void)
{
	for (struct got_set *set = ACQUIRE(&newest_set); set; set = set->older) {
		for (size_t i = 0; i < set->count; i++) {
			if (__atomic_exchange_n(&set->symbols[i].needs_pin, false,
						__ATOMIC_RELAXED))
				scope_pin_global(set->symbols[i].name);
		}
	}
}

/*
 * An object is listed before it is relocated, and must not be touched until it is. The lookups
 * wait for the dlopen() that is under way; if none has begun since, all objects are complete.
 */
static int update_objects(struct got_set *starting)
{
	/* The lookups may allocate, and an allocator may call dlsym(). */
	static THREAD_LOCAL bool updating;
	KEEP_ERRNO();
	struct update update = { .starting = starting };

	if (updating)
		return starting ? -EDEADLK : 0;
	updating = true;
	for (scope_hold(try_update, &update); !update.done; scope_hold(try_update, &update))
		find_global_definitions();
	pin_global_definitions();
	updating = false;
	return update.error;
}

int got_start(struct got_set *set)
{
	return set->count ? update_objects(set) : 0;
}

void got_expect(enum got_order order)
{
	expected_order = order;
}

int got_catch_up(void)
{
	for (const struct got_set *set = ACQUIRE(&newest_set); set; set = set->older) {
		if (got_is_on(set))
			return update_objects(NULL);
	}
	return 0;
}

/* An object that is still being relocated holds no replacement, so there is no need to wait. */
static void switch_off(uint64_t loads, void *data)
{
	struct pass *pass = data;

	(void)loads;
	RELEASE(&pass->set->on, false);
	if (pass->set->listed)
		scope_each(treat_image, pass);
}

int got_stop(struct got_set *set)
{
	KEEP_ERRNO();
	struct pass pass = { .set = set, .treat = restore };

	scope_hold(switch_off, &pass);
	return pass.error;
}

struct wrapping {
	struct got_symbol *symbol;
	void *function;
};

static void wrap(uint64_t loads, void *data)
{
	struct wrapping *wrapping = data;
	const enum target_kind kind = target_classify(wrapping->symbol->name, wrapping->function);

	(void)loads;
	if (kind != TARGET_COVERED)
		wrapping->function = replacement_for(wrapping->symbol, wrapping->function, kind);
}

int got_wrap(struct got_symbol *symbol, void **function)
{
	KEEP_ERRNO();
	struct wrapping wrapping = { symbol, *function };

	scope_hold(wrap, &wrapping);
	if (!wrapping.function)
		return -ENOSPC;
	*function = wrapping.function;
	return 0;
}
