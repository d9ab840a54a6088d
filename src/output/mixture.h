/* Warns of results that do not belong together: two runs, or a rank twice. */
#ifndef LFI_OUTPUT_MIXTURE_H
#define LFI_OUTPUT_MIXTURE_H

#include "output/warning_list.h"
#include "results/reader/job.h"

void warn_of_mixed_runs(struct warnings *warnings, const struct job *job);

#endif
