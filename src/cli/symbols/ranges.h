/* Finds the symbol, unit or function that holds an address. */
#ifndef LFI_CLI_SYMBOLS_RANGES_H
#define LFI_CLI_SYMBOLS_RANGES_H

#include <stddef.h>
#include <stdint.h>

struct owned_range {
	uint64_t start;
	uint64_t end;
	uintptr_t owner;
};

struct ranges {
	struct owned_range *list;
	size_t count;
};

void ranges_add(struct ranges *ranges, struct owned_range range);
void ranges_sort(struct ranges *ranges);
/* Of sorted ranges. NULL if there is none. */
const struct owned_range *ranges_find(const struct ranges *ranges, uint64_t address);

#endif
