/*
 * A quick look at the config, for the many processes of a host that no rule names. Parsing costs
 * them a sixth of their start, and can wait until they call libfabric, which most never do.
 */
#ifndef LFI_RULES_PREFILTER_H
#define LFI_RULES_PREFILTER_H

#include "base/value.h"
#include "rules/config.h"

/* True only if no rule in @text, a config that is not YAML, can match @program. */
bool prefilter_rules_out(struct span text, const char *program);

/*
 * Reads the config file of @sources. If it can be ruled out, returns true, and @sources then holds
 * the file's contents of this moment. It does not allocate, and may be called once.
 */
bool prefilter_defers(struct config_sources *sources, const char *program);

#endif
