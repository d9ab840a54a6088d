/* Function names from the symbol tables of an ELF file. */
#ifndef LFI_CLI_SYMBOLS_SYMBOLS_H
#define LFI_CLI_SYMBOLS_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>

/* Names the function that holds @address, as the file numbers it. Empty if there is none. */
void symbol_at(const char *path, uint64_t address, char *name, size_t size);

#endif
