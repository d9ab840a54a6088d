#include "cli/symbols/callee.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "cli/symbols/names.h"
#include "results/reader/read.h"

#define CALL "\xe8"
#define CALL_THROUGH_SLOT "\xff\x15"
#define JUMP_THROUGH_SLOT "\xff\x25"
#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define BND "\xf2"

struct machine_code {
	Elf *elf;
	int fd;
};

static bool read_code(const struct machine_code *code, uint64_t address, void *bytes, size_t size)
{
	for (Elf_Scn *at = dw.elf_nextscn(code->elf, NULL); at;
	     at = dw.elf_nextscn(code->elf, at)) {
		GElf_Shdr header;

		if (dw.gelf_getshdr(at, &header) && (header.sh_flags & SHF_EXECINSTR) &&
		    address - header.sh_addr < header.sh_size)
			return pread(code->fd, bytes, size,
				     (off_t)(header.sh_offset + address - header.sh_addr)) ==
			       (ssize_t)size;
	}
	return false;
}

/* The address after @opcode if that is at @address, and else @address. */
static uint64_t pass(const struct machine_code *code, uint64_t address, const char *opcode)
{
	const size_t size = strlen(opcode);
	char bytes[sizeof(ENDBR64)];

	return read_code(code, address, bytes, size) && memcmp(bytes, opcode, size) == 0
		       ? address + size
		       : address;
}

/* What the instruction at @address refers to; 0 if it has another opcode. */
static uint64_t operand(const struct machine_code *code, uint64_t address, const char *opcode)
{
	const uint64_t after = pass(code, address, opcode);
	int32_t distance;

	if (after == address || !read_code(code, after, &distance, sizeof(distance)))
		return 0;
	return after + sizeof(distance) + (uint64_t)(int64_t)distance;
}

static uint64_t operand_before(const struct machine_code *code, uint64_t end, const char *opcode)
{
	return operand(code, end - sizeof(int32_t) - strlen(opcode), opcode);
}

static void decode(const struct elf_file *file, const struct machine_code *code, uint64_t end,
		   struct location *location)
{
	const uint64_t target = operand_before(code, end, CALL);
	const uint64_t slot = target ? operand(code, pass(code, pass(code, target, ENDBR64), BND),
					       JUMP_THROUGH_SLOT)
				     : operand_before(code, end, CALL_THROUGH_SLOT);
	const struct owned_range *imported = ranges_find(&file->imports, slot);
	const struct owned_range *own = ranges_find(&file->symbols, target);

	location->is_callee_own = !imported && own && own->start == target;
	if (imported || location->is_callee_own)
		location->callee = readable_name((const char *)(imported ?: own)->owner, NULL);
}

void callee_find(const struct elf_file *file, const char *path, uint64_t return_address,
		 struct location *location)
{
	const char *cause;
	struct stat status;
	GElf_Ehdr header;
	FILE *stream;

	if (!dw.gelf_getehdr(file->elf, &header) || header.e_machine != EM_X86_64)
		return;
	stream = open_regular(AT_FDCWD, path, true, &status, &cause);
	if (!stream)
		return;
	decode(file, &(struct machine_code){ file->elf, fileno(stream) }, return_address, location);
	fclose(stream);
}
