/* Compares the wall time and the waiting, and finds the slow ranks. */
#ifndef LFI_CLI_DIFF_TIMING_H
#define LFI_CLI_DIFF_TIMING_H

#include "cli/diff/comparison.h"

void compare_times(struct comparison *comparison);

#endif
