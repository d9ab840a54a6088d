/* Compares the rules, and the faults that they injected. */
#ifndef LFI_CLI_DIFF_FAULTS_H
#define LFI_CLI_DIFF_FAULTS_H

#include "cli/diff/comparison.h"

void compare_rules(struct comparison *comparison);

#endif
