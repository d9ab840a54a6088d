/* Matches the call sites of two runs, also across a rebuild. */
#ifndef LFI_CLI_DIFF_SITES_H
#define LFI_CLI_DIFF_SITES_H

#include "cli/diff/comparison.h"

void pair_sites(struct comparison *comparison);

#endif
