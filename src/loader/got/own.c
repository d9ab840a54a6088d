#include "loader/got/own.h"

#include <dlfcn.h>

#include "base/arch.h"
#include "loader/got/image.h"

static int find_lfi(struct dl_phdr_info *info, size_t size, void *image)
{
	(void)size;
	return image_read(image, info) && image_is_lfi(image);
}

/* A function that something interposes, or that has a newer version, is left to the loader. */
static void bind_slot(const struct image *lfi, const Elf64_Rela *relocation)
{
	const size_t index = ELF64_R_SYM(relocation->r_info);
	const char *name = lfi->strings + lfi->symbols[index].st_name;
	const char *version = image_wanted_version(lfi, index);
	void **slot = (void **)(lfi->base + relocation->r_offset);
	void *held = __atomic_load_n(slot, __ATOMIC_RELAXED), *function;

	if (!version || !image_holds(lfi, held) || !arch_is_lazy_stub(held))
		return;
	function = dlvsym(RTLD_NEXT, name, version);
	if (function && function == dlsym(RTLD_DEFAULT, name))
		image_replace(lfi, slot, held, function);
}

void got_bind_own_slots(void)
{
	struct image lfi;

	if (!dl_iterate_phdr(find_lfi, &lfi))
		return;
	for (size_t i = 0; i < lfi.relocations[1].count; i++) {
		if (ELF64_R_TYPE(lfi.relocations[1].items[i].r_info) == ARCH_JUMP_SLOT)
			bind_slot(&lfi, &lfi.relocations[1].items[i]);
	}
	dlerror();
}
