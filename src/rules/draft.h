/* Builds rules from the keys and values that readers find. Messages point at load->line. */
#ifndef LFI_RULES_DRAFT_H
#define LFI_RULES_DRAFT_H

#include "rules/load.h"

/* False if the load has stopped; then there is no rule to set or end. */
bool draft_begin(struct load *load);
void draft_set(struct load *load, struct span name, struct span value);
/* Checks the keys against one another. Does nothing if no rule is open. */
void draft_end(struct load *load);

#endif
