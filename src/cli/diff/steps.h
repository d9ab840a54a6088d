/* The steps of compare_runs(), each in a file of its own. A step may use what those above found. */
#ifndef LFI_CLI_DIFF_STEPS_H
#define LFI_CLI_DIFF_STEPS_H

#include "cli/diff/comparison.h"

/* By rank, and else by program and order. Sets is_excerpt. */
void pair_processes(struct comparison *comparison);
/* Also across a rebuild. */
void pair_sites(struct comparison *comparison);
/* The verdicts and the states of the processes. Sets is_cut_short. */
void compare_endings(struct comparison *comparison);
/* And the faults that they injected. */
void compare_rules(struct comparison *comparison);
/* The errors and the findings. */
void compare_trouble(struct comparison *comparison);
/* What was chosen: provider, domain, libfabric and its variables. */
void compare_settings(struct comparison *comparison);
/* The wall time, the waiting and the slow ranks. */
void compare_times(struct comparison *comparison);
/* The messages, their peers and sizes, and the ops. */
void compare_traffic(struct comparison *comparison);

#endif
