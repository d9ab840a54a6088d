#include "loader/ucx.h"

#include <string.h>

#include "base/arch.h"
#include "loader/got/scope.h"
#include "objects/module.h"

#define UCX_FILE "libucm"

typedef int visit_fn(struct dl_phdr_info *info, size_t size, void *data);
typedef int walk_fn(visit_fn *visit, void *data);

static struct got_symbol walk_symbol = { .name = "dl_iterate_phdr" };
static struct got_set walk_set = { .symbols = &walk_symbol, .count = 1 };
static struct got_set *guarded;
static size_t guarded_count;

static void repatch_slot(const struct image *image, const char *name, void **slot)
{
	for (struct got_set *set = guarded; set < guarded + guarded_count; set++) {
		void *held = RELAXED_LOAD(slot), *replacement = held;

		if (got_is_on(set) && !strcmp(name, set->symbols->name) && !got_skips(set, image) &&
		    !got_wrap(set->symbols, &replacement))
			image_replace(image, slot, held, replacement);
	}
}

/* An object that is not relocated yet holds no address in UCX, so there is no need to wait. */
static bool repatch_image(const struct image *image, void *ucx)
{
	for (size_t table = 0; table < ARRAY_SIZE(image->relocations); table++) {
		for (size_t i = 0; i < image->relocations[table].count; i++) {
			const Elf64_Rela *relocation = &image->relocations[table].items[i];
			const Elf64_Sym *used = &image->symbols[ELF64_R_SYM(relocation->r_info)];
			const uint32_t type = ELF64_R_TYPE(relocation->r_info);
			void **slot = (void **)(image->base + relocation->r_offset);

			if ((type == ARCH_JUMP_SLOT || type == ARCH_GLOB_DAT) &&
			    used->st_shndx == SHN_UNDEF && range_holds(ucx, RELAXED_LOAD(slot)) &&
			    !(image_holds(image, *slot) && arch_is_lazy_stub(*slot)))
				repatch_slot(image, image->strings + used->st_name, slot);
		}
	}
	return false;
}

static void repatch(uint64_t loads, void *ucx)
{
	(void)loads;
	scope_each(repatch_image, ucx);
}

/* UCX patches from within dl_iterate_phdr(), and tells nobody. */
static int walk(size_t index, visit_fn *visit, void *data)
{
	const int result = ((walk_fn *)got_next(&walk_symbol, index))(visit, data);
	KEEP_ERRNO();
	struct module walker = module_at((const void *)visit);

	if (!strncmp(basename(walker.path), UCX_FILE, strlen(UCX_FILE)))
		scope_hold(repatch, &walker.range);
	return result;
}

static int walk_0(visit_fn *visit, void *data)
{
	return walk(0, visit, data);
}

static int walk_1(visit_fn *visit, void *data)
{
	return walk(1, visit, data);
}

static void describe(uint64_t loads, void *data)
{
	(void)loads;
	(void)data;
	walk_symbol.replacements[0] = (void *)walk_0;
	walk_symbol.replacements[1] = (void *)walk_1;
}

int ucx_guard_start(struct got_set *sets, size_t count)
{
	RELAXED_STORE(&guarded, sets);
	RELAXED_STORE(&guarded_count, count);
	scope_hold(describe, NULL);
	return got_start(&walk_set);
}

int ucx_guard_stop(void)
{
	return got_is_on(&walk_set) ? got_stop(&walk_set) : 0;
}
