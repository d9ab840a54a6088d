/* The warnings about transmits that a link has not posted. */
#ifndef LFI_OUTPUT_LINK_WARNINGS_H
#define LFI_OUTPUT_LINK_WARNINGS_H

#include "output/warning_list.h"
#include "results/reader/job.h"

void warn_of_links(struct warnings *warnings, const struct job *job);

#endif
