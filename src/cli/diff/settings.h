/* Compares what was chosen: provider, domain, libfabric and its variables. */
#ifndef LFI_CLI_DIFF_SETTINGS_H
#define LFI_CLI_DIFF_SETTINGS_H

#include "cli/diff/comparison.h"

void compare_settings(struct comparison *comparison);

#endif
