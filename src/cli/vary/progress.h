/* Tells on stderr how far a study has come: in one line on a terminal, and else a line a run. */
#ifndef LFI_CLI_VARY_PROGRESS_H
#define LFI_CLI_VARY_PROGRESS_H

#include "cli/vary/study.h"

void progress_before(const struct study *study, const struct point *point);
/* Call it before anything else is printed. */
void progress_erase(void);
/* The run has been added to @point. */
void progress_after(const struct study *study, const struct point *point);

#endif
