#include "loader/got/image.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define VERSION_HIDDEN 0x8000
#define VERSION_OLDEST 2

static const Elf64_Phdr *segment_at(const struct image *image, uint32_t type, uintptr_t address)
{
	for (size_t i = 0; i < image->header_count; i++) {
		const Elf64_Phdr *header = &image->headers[i];

		if (header->p_type == type &&
		    address - (image->base + header->p_vaddr) < header->p_memsz)
			return header;
	}
	return NULL;
}

bool image_holds(const struct image *image, const void *address)
{
	return segment_at(image, PT_LOAD, (uintptr_t)address) != NULL;
}

static uint64_t number_of(const struct image *image, int64_t tag)
{
	for (const Elf64_Dyn *entry = image->dynamic; entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	}
	return 0;
}

/* glibc adds the base to some entries, and only where the dynamic section is writable. */
static const void *table_of(const struct image *image, int64_t tag)
{
	const uintptr_t value = number_of(image, tag);

	if (!value)
		return NULL;
	return (const void *)(segment_at(image, PT_LOAD, value) ? value : image->base + value);
}

static struct relocations relocations_of(const struct image *image, int64_t tag, int64_t size_tag,
					 size_t skipped)
{
	const Elf64_Rela *items = table_of(image, tag);
	const size_t count = number_of(image, size_tag) / sizeof(*items);

	if (!items || count <= skipped)
		return (struct relocations){ NULL, 0 };
	return (struct relocations){ items + skipped, count - skipped };
}

bool image_read(struct image *image, const struct dl_phdr_info *info)
{
	*image = (struct image){ .base = info->dlpi_addr,
				 .path = info->dlpi_name,
				 .headers = info->dlpi_phdr,
				 .header_count = info->dlpi_phnum };
	for (size_t i = 0; i < image->header_count; i++) {
		if (image->headers[i].p_type == PT_DYNAMIC)
			image->dynamic = (const void *)(image->base + image->headers[i].p_vaddr);
	}
	if (!image->dynamic)
		return false;
	image->strings = table_of(image, DT_STRTAB);
	image->symbols = table_of(image, DT_SYMTAB);
	image->versions = table_of(image, DT_VERSYM);
	image->gnu_hash = table_of(image, DT_GNU_HASH);
	image->hash = table_of(image, DT_HASH);
	/* The relative relocations, which come first, are most of them and name no symbol. */
	image->relocations[0] =
		relocations_of(image, DT_RELA, DT_RELASZ, number_of(image, DT_RELACOUNT));
	image->relocations[1] = relocations_of(image, DT_JMPREL, DT_PLTRELSZ, 0);
	return image->strings && image->symbols;
}

bool image_is_lfi(const struct image *image)
{
	return image_holds(image, (const void *)image_is_lfi);
}

bool image_is_called(const struct image *image, const char *name)
{
	const uint64_t soname = number_of(image, DT_SONAME);

	return !strcmp(name, soname ? image->strings + soname : basename(image->path)) ||
	       !strcmp(name, image->path);
}

static unsigned int version_number(const struct image *image, size_t index)
{
	return image->versions ? image->versions[index] & ~VERSION_HIDDEN : VER_NDX_GLOBAL;
}

/* The version tables are lists whose links are offsets. */
static const void *follow(const void *entry, uint32_t offset)
{
	return offset ? (const char *)entry + offset : NULL;
}

const char *image_wanted_version(const struct image *image, size_t index)
{
	for (const Elf64_Verneed *file = table_of(image, DT_VERNEED); file;
	     file = follow(file, file->vn_next)) {
		for (const Elf64_Vernaux *version = follow(file, file->vn_aux); version;
		     version = follow(version, version->vna_next)) {
			if ((version->vna_other & ~VERSION_HIDDEN) == version_number(image, index))
				return image->strings + version->vna_name;
		}
	}
	return NULL;
}

static bool has_version(const struct image *image, size_t index, const char *wanted)
{
	for (const Elf64_Verdef *version = table_of(image, DT_VERDEF); version;
	     version = follow(version, version->vd_next)) {
		const Elf64_Verdaux *name = follow(version, version->vd_aux);

		if (name && version->vd_ndx == version_number(image, index))
			return !strcmp(image->strings + name->vda_name, wanted);
	}
	return false;
}

struct indexes {
	size_t first;
	size_t end;
};

/* The symbols that may be called @name: its hash chain, or all of them in an old object. */
static struct indexes candidates(const struct image *image, const char *name)
{
	const uint32_t *table = image->gnu_hash;
	uint32_t hash = 5381;

	if (!table || !table[0])
		return (struct indexes){ 0, image->hash ? image->hash[1] : 0 };

	const uint32_t bucket_count = table[0], unhashed = table[1], bloom_words = table[2];
	const uint32_t *buckets = table + 4 + 2 * (size_t)bloom_words;
	const uint32_t *chains = buckets + bucket_count;

	for (; *name; name++)
		hash = hash * 33 + (unsigned char)*name;

	const size_t first = buckets[hash % bucket_count];
	size_t last = first;

	if (!first)
		return (struct indexes){ 0, 0 };
	while (!(chains[last - unhashed] & 1))
		last++;
	return (struct indexes){ first, last + 1 };
}

static bool is_named(const struct image *image, const Elf64_Sym *symbol, const char *name)
{
	return symbol->st_value && !strcmp(image->strings + symbol->st_name, name);
}

/* As the loader has it: a reference without a version gets the oldest, or else the default. */
void *image_find(const struct image *image, const char *name, const char *version)
{
	const struct indexes range = candidates(image, name);
	void *default_version = NULL;

	for (size_t i = range.first; i < range.end; i++) {
		const Elf64_Sym *symbol = &image->symbols[i];
		const unsigned int number = version_number(image, i);
		void *address = (void *)(image->base + symbol->st_value);

		if (symbol->st_shndx == SHN_UNDEF || !is_named(image, symbol, name))
			continue;
		if (number < VERSION_OLDEST ||
		    (version ? has_version(image, i, version) : number == VERSION_OLDEST))
			return address;
		if (!version && !(image->versions[i] & VERSION_HIDDEN))
			default_version = address;
	}
	return default_version;
}

const Elf64_Sym *image_symbol_at(const struct image *image, const char *name, const void *address)
{
	const struct indexes range = candidates(image, name);

	for (size_t i = range.first; i < range.end; i++) {
		const Elf64_Sym *symbol = &image->symbols[i];

		if (image->base + symbol->st_value == (uintptr_t)address &&
		    is_named(image, symbol, name))
			return symbol;
	}
	return NULL;
}

static bool is_data(const struct image *image, void **slot)
{
	const Elf64_Phdr *segment = segment_at(image, PT_LOAD, (uintptr_t)slot);

	return segment && (segment->p_flags & PF_W);
}

/* The loader protects a page if RELRO reaches its end. */
static bool is_sealed(const struct image *image, void **slot)
{
	return segment_at(image, PT_GNU_RELRO, (uintptr_t)slot | ((uintptr_t)getpagesize() - 1));
}

/* Has the kernel add 0 to the slot, which gives an error where our own write would crash. */
static bool is_writable(void **slot)
{
	return syscall(SYS_futex, slot, FUTEX_WAKE_OP_PRIVATE, 0, NULL, slot,
		       FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

bool image_can_replace(const struct image *image, void **slot)
{
	return (uintptr_t)slot % sizeof(*slot) == 0 && is_data(image, slot) &&
	       (is_sealed(image, slot) || is_writable(slot));
}

int image_replace(const struct image *image, void **slot, void *expected, void *value)
{
	const uintptr_t page_size = (uintptr_t)getpagesize();
	const uintptr_t page = (uintptr_t)slot & -page_size;
	const bool sealed = is_sealed(image, slot);

	if (!is_data(image, slot))
		return -EACCES;
	if (sealed && mprotect((void *)page, page_size, PROT_READ | PROT_WRITE))
		return -errno;
	__atomic_compare_exchange_n(slot, &expected, value, false, __ATOMIC_RELEASE,
				    __ATOMIC_RELAXED);
	return sealed && mprotect((void *)page, page_size, PROT_READ) ? -errno : 0;
}
