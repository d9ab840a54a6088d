/* What must hold for any config, however it was spelled. */
#ifndef LFI_TESTS_FUZZ_CONFIG_H
#define LFI_TESTS_FUZZ_CONFIG_H

#include "fuzz.h"
#include "rules/config.h"
#include "rules/match.h"

/* Loads, checks, and matches against a process. The caller frees @config. */
void load_checked(struct config *config, struct config_sources sources);
/* The same for a file of this name and contents. */
void load_checked_file(struct config *config, const char *name, const uint8_t *bytes,
		       size_t length);

struct identity identity_named(const char *program);

#endif
