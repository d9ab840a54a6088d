/*
 * libdw's own searches are not used. dwarf_addrdie() needs .debug_aranges, which clang leaves out.
 * dwarf_getscopes() walks the unit each time, and misses a function that is declared in another,
 * such as a lambda, an OpenMP region or a contained procedure.
 */
#include "cli/symbols/debug_info.h"

#include <dwarf.h>
#include <stdio.h>

#include "cli/symbols/names.h"
#include "results/reader/array.h"

/* A damaged file must not overflow the stack. */
#define MAX_DEPTH 256

struct compiled_unit {
	Dwarf_Die die;
	bool is_indexed;
	struct ranges functions; /* the owner is the offset of its entry */
};

#define for_each_child(child, parent)                         \
	for (int end_ = dw.dwarf_child(parent, child); !end_; \
	     end_ = dw.dwarf_siblingof(child, child))

static void add_ranges(struct ranges *ranges, Dwarf_Die *die, uintptr_t owner)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	while ((next = dw.dwarf_ranges(die, next, &base, &start, &end)) > 0)
		ranges_add(ranges, (struct owned_range){ start, end, owner });
}

void debug_info_index(struct debug_info *info, Dwarf *dwarf)
{
	Dwarf_Off next;
	size_t header;

	info->dwarf = dwarf;
	for (Dwarf_Off at = 0;
	     dwarf && dw.dwarf_nextcu(dwarf, at, &next, &header, NULL, NULL, NULL) == 0;
	     at = next) {
		struct compiled_unit *unit = ARRAY_APPEND(info->units, info->unit_count);

		if (unit && dw.dwarf_offdie(dwarf, at + header, &unit->die))
			add_ranges(&info->covers, &unit->die, info->unit_count - 1);
	}
	ranges_sort(&info->covers);
}

static void index_functions(struct ranges *functions, Dwarf_Die *parent, int depth)
{
	Dwarf_Die child;

	for_each_child(&child, parent)
	{
		if (dw.dwarf_tag(&child) == DW_TAG_subprogram)
			add_ranges(functions, &child, dw.dwarf_dieoffset(&child));
		if (depth < MAX_DEPTH)
			index_functions(functions, &child, depth + 1);
	}
}

static const char *string_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dw.dwarf_formstring(dw.dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dw.dwarf_formudata(dw.dwarf_attr_integrate(die, name, &attribute), &number) ? 0
											   : number;
}

static char *name_of(Dwarf_Die *function)
{
	const char *symbol = string_of(function, DW_AT_linkage_name);

	return readable_name(symbol ? symbol : string_of(function, DW_AT_MIPS_linkage_name),
			     string_of(function, DW_AT_name));
}

static void add_frame(struct location *location, Dwarf_Die *unit, Dwarf_Die *function,
		      const char *file, uint32_t line)
{
	struct source_frame *frame = ARRAY_APPEND(location->frames, location->frame_count);
	const char *folder = string_of(unit, DW_AT_comp_dir);
	const bool is_joined = file && *file != '/' && folder && *folder == '/';
	char *path;

	if (!frame)
		return;
	frame->function = function ? name_of(function) : NULL;
	frame->line = line;
	if (file && line &&
	    asprintf(&path, "%s%s%s", is_joined ? folder : "", is_joined ? "/" : "", file) >= 0)
		frame->file = path;
}

static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Die child;

	for_each_child(&child, scope)
	{
		if (dw.dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

/* The function at @address, and then those that are inlined there, outermost first. */
static size_t find_functions(const struct debug_info *info, struct compiled_unit *unit,
			     uint64_t address, Dwarf_Die found[MAX_DEPTH])
{
	const struct owned_range *range;
	size_t count = 0;
	Dwarf_Die scope;

	if (!unit->is_indexed) {
		index_functions(&unit->functions, &unit->die, 0);
		ranges_sort(&unit->functions);
		unit->is_indexed = true;
	}
	range = ranges_find(&unit->functions, address);
	if (!range || !dw.dwarf_offdie(info->dwarf, range->owner, &scope))
		return 0;
	found[count++] = scope;
	while (count < MAX_DEPTH && enter_scope(&scope, address))
		if (dw.dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			found[count++] = scope;
	return count;
}

void debug_info_locate(const struct debug_info *info, uint64_t address, struct location *location)
{
	const struct owned_range *cover = ranges_find(&info->covers, address);
	struct compiled_unit *unit = cover ? &info->units[cover->owner] : NULL;
	Dwarf_Line *row = unit ? dw.dwarf_getsrc_die(&unit->die, address) : NULL;
	Dwarf_Die functions[MAX_DEPTH];
	Dwarf_Files *files;
	size_t count;
	int line;

	if (!row || dw.dwarf_lineno(row, &line) || dw.dwarf_getsrcfiles(&unit->die, &files, NULL))
		return;
	count = find_functions(info, unit, address, functions);
	add_frame(location, &unit->die, count ? &functions[count - 1] : NULL,
		  dw.dwarf_linesrc(row, NULL, NULL), (uint32_t)line);
	for (; count > 1; count--) {
		Dwarf_Die *inlined = &functions[count - 1];

		add_frame(location, &unit->die, inlined - 1,
			  dw.dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL),
			  (uint32_t)number_of(inlined, DW_AT_call_line));
	}
}
