/*
 * A loaded ELF object, read from memory. Nothing here calls the loader: dlopen() on an object that
 * is still being loaded would run its constructors early.
 */
#ifndef LFI_LOADER_GOT_IMAGE_H
#define LFI_LOADER_GOT_IMAGE_H

#include <link.h>
#include <stdbool.h>

struct relocations {
	const Elf64_Rela *items;
	size_t count;
};

/* Valid until the callback of dl_iterate_phdr() returns. */
struct image {
	uintptr_t base;
	const char *path; /* "" for the program itself */
	const Elf64_Phdr *headers;
	size_t header_count;
	const Elf64_Dyn *dynamic;
	const char *strings;
	const Elf64_Sym *symbols;
	const Elf64_Versym *versions;
	const uint32_t *gnu_hash;
	const uint32_t *hash;
	struct relocations relocations[2]; /* of data, and of the PLT */
};

/* False if the object has no dynamic symbols. */
bool image_read(struct image *image, const struct dl_phdr_info *info);

bool image_holds(const struct image *image, const void *address);
bool image_is_lfi(const struct image *image);

/* Whether a DT_NEEDED entry of @name means this object. */
bool image_is_called(const struct image *image, const char *name);

/* The version that the undefined symbol @index asks for, or NULL. */
const char *image_wanted_version(const struct image *image, size_t index);

/* The function that a reference to @name and @version, which may be NULL, gets from @image. */
void *image_find(const struct image *image, const char *name, const char *version);

/* The symbol of any version that gives @name this address. It may be an undefined one. */
const Elf64_Sym *image_symbol_at(const struct image *image, const char *name, const void *address);

/* False for a variable in code, in a packed struct, or in a page that the program has protected. */
bool image_can_replace(const struct image *image, void **slot);

/* Writes @value if @slot still holds @expected. Returns 0 or a negative errno value. */
int image_replace(const struct image *image, void **slot, void *expected, void *value);

#endif
