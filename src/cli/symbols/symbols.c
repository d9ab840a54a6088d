#include "cli/symbols/symbols.h"

#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* The file is read piece by piece, so no offset in it needs to be trusted. */
static bool read_at(FILE *file, uint64_t offset, void *into, size_t size)
{
	return fseeko(file, (off_t)offset, SEEK_SET) == 0 && fread(into, size, 1, file) == 1;
}

static bool read_section(FILE *file, const ElfW(Ehdr) * header, uint32_t index,
			 ElfW(Shdr) * section)
{
	return index < header->e_shnum &&
	       read_at(file, header->e_shoff + index * sizeof(*section), section, sizeof(*section));
}

static bool find_function(FILE *file, const ElfW(Shdr) * table, uint64_t address,
			  ElfW(Sym) * symbol)
{
	if (fseeko(file, (off_t)table->sh_offset, SEEK_SET))
		return false;
	for (uint64_t i = 0; i < table->sh_size / sizeof(*symbol); i++) {
		if (fread(symbol, sizeof(*symbol), 1, file) != 1)
			return false;
		if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
		    address - symbol->st_value < symbol->st_size)
			return true;
	}
	return false;
}

static void search_tables(FILE *file, uint64_t address, char *name, size_t size)
{
	ElfW(Shdr) table, strings;
	ElfW(Ehdr) header;
	ElfW(Sym) symbol;

	if (!read_at(file, 0, &header, sizeof(header)) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_shentsize != sizeof(table))
		return;
	for (uint32_t i = 0; read_section(file, &header, i, &table); i++) {
		if ((table.sh_type == SHT_SYMTAB || table.sh_type == SHT_DYNSYM) &&
		    find_function(file, &table, address, &symbol) &&
		    read_section(file, &header, table.sh_link, &strings) &&
		    fseeko(file, (off_t)(strings.sh_offset + symbol.st_name), SEEK_SET) == 0) {
			name[fread(name, 1, size - 1, file)] = '\0';
			/* Compilers name the parts and copies of a function NAME.part.0 and so on.
			 */
			name[strcspn(name, ".")] = '\0';
			return;
		}
	}
}

void symbol_at(const char *path, uint64_t address, char *name, size_t size)
{
	FILE *file = fopen(path, "re");

	*name = '\0';
	if (!file)
		return;
	search_tables(file, address, name, size);
	fclose(file);
}
