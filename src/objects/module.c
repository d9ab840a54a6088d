#include "objects/module.h"

#include <link.h>
#include <string.h>
#include <sys/param.h>

struct module_search {
	const void *address;
	struct module found;
};

static int inspect(struct dl_phdr_info *info, size_t size, void *data)
{
	struct module_search *search = data;
	uintptr_t low = UINTPTR_MAX, high = 0;
	bool holds = false, read_only = false;

	(void)size;
	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *header = &info->dlpi_phdr[i];
		const struct address_range part = { info->dlpi_addr + header->p_vaddr,
						    header->p_memsz };
		const bool here = range_holds(&part, search->address);

		if (header->p_type == PT_GNU_RELRO)
			read_only |= here;
		if (header->p_type != PT_LOAD)
			continue;
		holds |= here;
		read_only |= here && !(header->p_flags & PF_W);
		low = part.start < low ? part.start : low;
		high = part.start + part.size > high ? part.start + part.size : high;
	}
	if (holds)
		search->found =
			(struct module){ { low, high - low }, info->dlpi_addr, info->dlpi_name,
					 read_only,	      info->dlpi_phdr, info->dlpi_phnum };
	return holds;
}

struct module module_at(const void *address)
{
	struct module_search search = { .address = address, .found.path = "" };

	dl_iterate_phdr(inspect, &search);
	return search.found;
}

size_t module_build_id(const struct module *module, uint8_t *id, size_t room)
{
	const ElfW(Phdr) *headers = module->headers;

	for (const ElfW(Phdr) *header = headers; header < headers + module->header_count;
	     header++) {
		const size_t align = header->p_align == 8 ? 8 : 4;

		for (size_t at = 0;
		     header->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= header->p_memsz;) {
			const ElfW(Nhdr) *note =
				(const void *)(module->bias + header->p_vaddr + at);
			const size_t start = roundup(sizeof(*note) + note->n_namesz, align);

			at += start + roundup(note->n_descsz, align);
			if (note->n_type == NT_GNU_BUILD_ID &&
			    note->n_namesz == sizeof(ELF_NOTE_GNU) && note->n_descsz <= room &&
			    at <= header->p_memsz) {
				memcpy(id, (const char *)note + start, note->n_descsz);
				return note->n_descsz;
			}
		}
	}
	return 0;
}
