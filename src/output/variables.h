/* What lfi knows of libfabric's variables. Each is given as NAME=VALUE. */
#ifndef LFI_OUTPUT_VARIABLES_H
#define LFI_OUTPUT_VARIABLES_H

#include "results/reader/setup.h"

/* Whether it keeps providers or devices out of what fi_getinfo() returns. */
bool variable_is_filter(const char *variable);

/*
 * A variable of @a that @b lacks or has another value for; NULL if there is none. Those that
 * launchers set for each rank, host or job are passed over.
 */
const char *variable_missing_from(const struct process_library *b, const struct process_library *a);

#endif
