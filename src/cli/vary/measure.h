/* Runs the command of a study. */
#ifndef LFI_CLI_VARY_MEASURE_H
#define LFI_CLI_VARY_MEASURE_H

#include "cli/vary/study.h"

/*
 * It ends every descendant of this process after each run. False, after saying why, if lfi itself
 * could not go on.
 */
bool study_measure(struct study *study);

#endif
