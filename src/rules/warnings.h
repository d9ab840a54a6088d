/* What is valid but probably not meant. Only `lfi` asks for these, never the library. */
#ifndef LFI_RULES_WARNINGS_H
#define LFI_RULES_WARNINGS_H

#include "rules/load.h"

void warn_of_unknown_provider(struct load *load, struct span layer);

/* For the rules from @first on, which are from load->file. The config must have no error. */
void warn_of_shadowed_rules(struct load *load, size_t first);

/* For the rules of all sources together. The config must have no error. */
void warn_of_tracking_without_regions(struct load *load);

#endif
