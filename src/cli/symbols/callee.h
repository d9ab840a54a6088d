/* Reads from a call instruction which function it calls, which a tail call cannot hide. */
#ifndef LFI_CLI_SYMBOLS_CALLEE_H
#define LFI_CLI_SYMBOLS_CALLEE_H

#include "cli/symbols/elf_file.h"
#include "results/reader/location.h"

/* Sets the callee of @location, if @file, at @path, is for x86-64 and the call is a direct one. */
void callee_find(const struct elf_file *file, const char *path, uint64_t return_address,
		 struct location *location);

#endif
