#include "cli/symbols/elf_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/text.h"
#include "results/reader/read.h"

#define DEBUG_FOLDER "/usr/lib/debug"
#define CRC_POLYNOMIAL UINT32_C(0xedb88320)

struct open_elf {
	FILE *stream;
	Elf *elf; /* NULL if it is not open */
	char path[PATH_MAX];
};

bool build_ids_are_equal(struct build_id a, struct build_id b)
{
	return a.size && a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

static struct build_id build_id_of(Elf *elf)
{
	const void *bytes = NULL;
	const ssize_t size = dw.dwelf_elf_gnu_build_id(elf, &bytes);

	return (struct build_id){ bytes, size > 0 ? (size_t)size : 0 };
}

/* A mapping would raise SIGBUS if the file were overwritten. */
static bool open_elf(struct open_elf *file, const char *path)
{
	const char *cause;
	struct stat status;

	file->stream = realpath(path, file->path)
			       ? open_regular(AT_FDCWD, file->path, true, &status, &cause)
			       : NULL;
	file->elf = file->stream ? dw.elf_begin(fileno(file->stream), ELF_C_READ, NULL) : NULL;
	if (file->stream && !file->elf)
		fclose(file->stream);
	return file->elf;
}

/* What has been read stays in memory. */
static void stop_reading(const struct open_elf *file)
{
	dw.elf_cntl(file->elf, ELF_C_FDDONE);
	fclose(file->stream);
}

static uint32_t crc_of(FILE *stream)
{
	uint32_t crc = UINT32_MAX;

	for (int byte = getc_unlocked(stream); byte != EOF; byte = getc_unlocked(stream)) {
		crc ^= (uint32_t)byte;
		for (int bit = 0; bit < CHAR_BIT; bit++)
			crc = crc >> 1 ^ (crc & 1 ? CRC_POLYNOMIAL : 0);
	}
	return ~crc;
}

/* @crc counts only without an @id. */
static bool open_matching(struct open_elf *file, const char *path, struct build_id id, uint32_t crc)
{
	if (!open_elf(file, path))
		return false;
	if (id.size ? build_ids_are_equal(id, build_id_of(file->elf)) : crc_of(file->stream) == crc)
		return true;
	dw.elf_end(file->elf);
	fclose(file->stream);
	return false;
}

static bool open_by_id(struct open_elf *file, struct build_id id)
{
	char buffer[PATH_MAX], digits[3];
	struct text path = TEXT_IN(buffer);

	text_add(&path, DEBUG_FOLDER "/.build-id/");
	for (size_t i = 0; i < id.size; i++) {
		snprintf(digits, sizeof(digits), "%02x", ((const uint8_t *)id.bytes)[i]);
		text_add(&path, digits);
		text_add(&path, i ? "" : "/");
	}
	text_add(&path, ".debug");
	return id.size && open_matching(file, text_string(&path), id, 0);
}

/* Looks where gdb does, for a @name that the file @from holds. */
static bool open_by_name(struct open_elf *file, const struct open_elf *from, const char *name,
			 struct build_id id, uint32_t crc)
{
	static const char *const places[][2] = { { "", "/" },
						 { "", "/.debug/" },
						 { DEBUG_FOLDER, "/" } };

	if (*name == '/')
		return open_matching(file, name, id, crc);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		char buffer[PATH_MAX];
		struct text path = TEXT_IN(buffer);

		text_add(&path, places[i][0]);
		text_add_bytes(&path, from->path, (size_t)(strrchr(from->path, '/') - from->path));
		text_add(&path, places[i][1]);
		text_add(&path, name);
		if (open_matching(file, text_string(&path), id, crc))
			return true;
	}
	return false;
}

/* dwz moves what several files share to one more. libdw would open that whatever kind it is. */
static Dwarf *read_dwarf(const struct open_elf *file)
{
	Dwarf *dwarf = dw.dwarf_begin_elf(file->elf, DWARF_C_READ, NULL), *shared = NULL;
	struct open_elf other;
	struct build_id id;
	const char *name;
	const ssize_t size = dwarf ? dw.dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id.bytes) : 0;

	if (!size)
		return dwarf;
	id.size = (size_t)size;
	if (size > 0 && (open_by_id(&other, id) || open_by_name(&other, file, name, id, 0))) {
		shared = dw.dwarf_begin_elf(other.elf, DWARF_C_READ, NULL);
		stop_reading(&other);
		if (!shared)
			dw.elf_end(other.elf);
	}
	if (!shared) {
		dw.dwarf_end(dwarf);
		return NULL;
	}
	dw.dwarf_setalt(dwarf, shared);
	return dwarf;
}

static void read_symbols(struct ranges *symbols, Elf *elf)
{
	for (Elf_Scn *at = dw.elf_nextscn(elf, NULL); at; at = dw.elf_nextscn(elf, at)) {
		GElf_Shdr header;
		GElf_Sym symbol;
		Elf_Data *table;

		if (!dw.gelf_getshdr(at, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;
		table = dw.elf_getdata(at, NULL);
		for (int i = 0; table && dw.gelf_getsym(table, i, &symbol); i++) {
			const char *name = dw.elf_strptr(elf, header.sh_link, symbol.st_name);

			if (name && *name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
			    symbol.st_shndx != SHN_UNDEF)
				ranges_add(symbols,
					   (struct owned_range){ symbol.st_value,
								 symbol.st_value + symbol.st_size,
								 (uintptr_t)name });
		}
	}
}

static void read_imports(struct ranges *imports, Elf *elf)
{
	for (Elf_Scn *at = dw.elf_nextscn(elf, NULL); at; at = dw.elf_nextscn(elf, at)) {
		GElf_Shdr header, symbols_header;
		Elf_Data *table, *symbols;
		GElf_Rela slot;

		if (!dw.gelf_getshdr(at, &header) || header.sh_type != SHT_RELA ||
		    !dw.gelf_getshdr(dw.elf_getscn(elf, header.sh_link), &symbols_header) ||
		    symbols_header.sh_type != SHT_DYNSYM)
			continue;
		table = dw.elf_getdata(at, NULL);
		symbols = dw.elf_getdata(dw.elf_getscn(elf, header.sh_link), NULL);
		for (int i = 0; table && dw.gelf_getrela(table, i, &slot); i++) {
			const uint64_t type = GELF_R_TYPE(slot.r_info);
			const char *name = NULL;
			GElf_Sym symbol;

			if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
			    dw.gelf_getsym(symbols, (int)GELF_R_SYM(slot.r_info), &symbol))
				name = dw.elf_strptr(elf, symbols_header.sh_link, symbol.st_name);
			if (name && *name)
				ranges_add(imports,
					   (struct owned_range){ slot.r_offset, slot.r_offset + 1,
								 (uintptr_t)name });
		}
	}
	ranges_sort(imports);
}

void elf_file_read(struct elf_file *file, const char *path)
{
	struct open_elf object, debug;
	GElf_Word crc = 0;
	const char *link;

	if (!open_elf(&object, path))
		return;
	file->elf = object.elf;
	file->id = build_id_of(object.elf);
	file->dwarf = read_dwarf(&object);
	link = dw.dwelf_elf_gnu_debuglink(object.elf, &crc);
	if (!file->dwarf && (open_by_id(&debug, file->id) ||
			     (link && open_by_name(&debug, &object, link, file->id, crc)))) {
		file->debug = debug.elf;
		file->dwarf = read_dwarf(&debug);
		read_symbols(&file->symbols, debug.elf);
		stop_reading(&debug);
	}
	read_symbols(&file->symbols, object.elf);
	ranges_sort(&file->symbols);
	read_imports(&file->imports, object.elf);
	stop_reading(&object);
}
