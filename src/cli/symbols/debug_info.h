/* Finds the functions and source lines of an address in DWARF. */
#ifndef LFI_CLI_SYMBOLS_DEBUG_INFO_H
#define LFI_CLI_SYMBOLS_DEBUG_INFO_H

#include "cli/symbols/libdw.h"
#include "cli/symbols/ranges.h"
#include "results/reader/location.h"

struct debug_info {
	Dwarf *dwarf;	      /* NULL for none */
	struct ranges covers; /* the owner is an index of the units */
	struct compiled_unit *units;
	size_t unit_count;
};

/* Fills a zeroed @info. */
void debug_info_index(struct debug_info *info, Dwarf *dwarf);
/* Fills a zeroed @location, with no frame if @address has no line. */
void debug_info_locate(const struct debug_info *info, uint64_t address, struct location *location);

#endif
