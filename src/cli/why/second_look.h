/* A live job is called stuck only after two looks at it. */
#ifndef LFI_CLI_WHY_SECOND_LOOK_H
#define LFI_CLI_WHY_SECOND_LOOK_H

#include "results/reader/job.h"

/* Whether any process runs, or may be running on another host. */
bool job_may_be_live(const struct job *job);

/* Corrects @job by what has changed since @before, which was read a moment ago. */
void compare_looks(struct job *job, const struct job *before);

/* If the gathered @job is live and seems stuck, waits a little and reads it anew. */
void look_again_if_stuck(struct job *job, const char *const *paths, size_t count);

#endif
