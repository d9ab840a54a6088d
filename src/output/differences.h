/* Warns if the ranks of a job did not all choose the same. */
#ifndef LFI_OUTPUT_DIFFERENCES_H
#define LFI_OUTPUT_DIFFERENCES_H

#include "output/warning_list.h"
#include "results/reader/job.h"

void warn_of_differences(struct warnings *warnings, const struct job *job);

#endif
