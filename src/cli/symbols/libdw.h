/* The functions of libdw and its libelf. They are loaded at run time, since a host may lack them.
 */
#ifndef LFI_CLI_SYMBOLS_LIBDW_H
#define LFI_CLI_SYMBOLS_LIBDW_H

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <stdbool.h>

#define EACH_LIBDW_FUNCTION(X)          \
	X(dwarf_attr_integrate)         \
	X(dwarf_begin_elf)              \
	X(dwarf_child)                  \
	X(dwarf_end)                    \
	X(dwarf_filesrc)                \
	X(dwarf_formstring)             \
	X(dwarf_formudata)              \
	X(dwarf_getsrc_die)             \
	X(dwarf_getsrcfiles)            \
	X(dwarf_haspc)                  \
	X(dwarf_lineno)                 \
	X(dwarf_linesrc)                \
	X(dwarf_nextcu)                 \
	X(dwarf_offdie)                 \
	X(dwarf_dieoffset)              \
	X(dwarf_ranges)                 \
	X(dwarf_setalt)                 \
	X(dwarf_siblingof)              \
	X(dwarf_tag)                    \
	X(dwelf_dwarf_gnu_debugaltlink) \
	X(dwelf_elf_gnu_build_id)       \
	X(dwelf_elf_gnu_debuglink)      \
	X(elf_begin)                    \
	X(elf_cntl)                     \
	X(elf_end)                      \
	X(elf_getdata)                  \
	X(elf_getscn)                   \
	X(elf_nextscn)                  \
	X(elf_strptr)                   \
	X(elf_version)                  \
	X(gelf_getehdr)                 \
	X(gelf_getrela)                 \
	X(gelf_getshdr)                 \
	X(gelf_getsym)

struct libdw {
#define MEMBER(name) __typeof__(name) *name;
	EACH_LIBDW_FUNCTION(MEMBER)
#undef MEMBER
};

extern struct libdw dw;

/* Whether `dw` may be used. */
bool libdw_load(void);

#endif
