/* Names the code at an address of a program or library, with elfutils' libdw. For one thread. */
#ifndef LFI_CLI_SYMBOLS_SYMBOLS_H
#define LFI_CLI_SYMBOLS_SYMBOLS_H

#include "cli/symbols/location.h"

/* Any member may come from an untrusted file. */
struct code_address {
	const char *object;
	uint64_t address; /* a return address, as the object file numbers it */
	const void *build_id;
	size_t build_id_size; /* 0 if it is not known */
	uint64_t ran_ns;      /* wall clock, when the process had started; 0 if it is not known */
};

/*
 * Each object is read once, and again only if it was replaced before a later run. Each address is
 * looked up once. The answer is never NULL, and lasts as long as the process.
 */
const struct location *symbols_locate(const struct code_address *code);

#endif
