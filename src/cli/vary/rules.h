/* Puts an option into the last of some one-line rules. */
#ifndef LFI_CLI_VARY_RULES_H
#define LFI_CLI_VARY_RULES_H

#include "base/value.h"

/* The last rule of @lines, without its comment. Its start is NULL if there is none. */
struct span last_rule(const char *lines);

/* These two return a string to free(), or NULL without memory. */
char *rule_without(struct span rule, const char *key);
/* @value has no quote and no line break. */
char *rule_with(struct span before, const char *rule, const char *key, const char *value);

#endif
