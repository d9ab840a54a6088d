/* Compares the messages, their sizes and the ops. */
#ifndef LFI_CLI_DIFF_TRAFFIC_H
#define LFI_CLI_DIFF_TRAFFIC_H

#include "cli/diff/comparison.h"

void compare_traffic(struct comparison *comparison);

#endif
