/* Compares two runs. */
#ifndef LFI_CLI_DIFF_COMPARE_H
#define LFI_CLI_DIFF_COMPARE_H

#include "cli/diff/comparison.h"

/*
 * @comparison is zeroed but for the path and the job of each run. The jobs are finished, have a
 * process each, and outlive it. False if memory ran out. Either way it is for comparison_free().
 */
bool compare_runs(struct comparison *comparison);

#endif
