/* Fetches the text of a config, within its limits. */
#ifndef LFI_RULES_SOURCE_H
#define LFI_RULES_SOURCE_H

#include "rules/load.h"

/* Both return normalized text for the caller to free, or NULL if there is nothing to parse. */
char *source_from_file(struct load *load, bool may_be_missing);
char *source_from_memory(struct load *load, struct span contents);

/* Cuts the first line off @rest, which is NULL after the last. */
char *take_line(char **rest);

/* Reports a line that is past the limit. */
bool line_fits(struct load *load, size_t length);

#endif
