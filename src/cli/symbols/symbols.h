/* Names the code at an address of a program or library, with elfutils' libdw. For one thread. */
#ifndef LFI_CLI_SYMBOLS_SYMBOLS_H
#define LFI_CLI_SYMBOLS_SYMBOLS_H

#include "results/reader/location.h"

/*
 * Each object is read once, and again only if it was replaced before a later run. Each address is
 * looked up once.
 */
locate_fn symbols_locate;

#endif
