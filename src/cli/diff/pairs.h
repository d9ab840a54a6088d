/* Matches the processes of two runs: by rank, and else by program and order. */
#ifndef LFI_CLI_DIFF_PAIRS_H
#define LFI_CLI_DIFF_PAIRS_H

#include "cli/diff/comparison.h"

void pair_processes(struct comparison *comparison);

#endif
