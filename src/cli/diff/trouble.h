/* Compares what went wrong. */
#ifndef LFI_CLI_DIFF_TROUBLE_H
#define LFI_CLI_DIFF_TROUBLE_H

#include "cli/diff/comparison.h"

/* The verdicts and the states of the processes. Sets is_cut_short. */
void compare_endings(struct comparison *comparison);
/* The errors and the findings. It comes after the rules were compared. */
void compare_trouble(struct comparison *comparison);

#endif
