/* Reads an object and its separate debug files into memory. It opens only local, regular files. */
#ifndef LFI_CLI_SYMBOLS_ELF_FILE_H
#define LFI_CLI_SYMBOLS_ELF_FILE_H

#include "cli/symbols/libdw.h"
#include "cli/symbols/ranges.h"

struct build_id {
	const void *bytes;
	size_t size; /* 0 for none */
};

struct elf_file {
	Elf *elf;   /* NULL if it cannot be read */
	Elf *debug; /* NULL if there is no separate file */
	Dwarf *dwarf;
	struct build_id id;
	struct ranges symbols; /* the owner is the name */
	struct ranges imports; /* the slots of the GOT, likewise */
};

bool build_ids_are_equal(struct build_id a, struct build_id b);

/* Fills a zeroed @file with what can be found. Call libdw_load() first. */
void elf_file_read(struct elf_file *file, const char *path);

#endif
