/* Makes the result file when a channel is first used, and describes the process there. */
#ifndef LFI_INTERCEPT_PUBLISH_H
#define LFI_INTERCEPT_PUBLISH_H

#include "intercept/plans.h"

/* Makes the result file, the first time. */
void publish_process(void);

/* False if the channel cannot be used. One that only consumers want makes no file. */
bool channel_use(struct channel_plans *plans);

/* NULL if the channel is not in the file, or without memory. */
struct objects_chunk *channel_tally(const struct channel_plans *plans, enum object_kind kind);

/* In the child of a fork: lets go of the parent's file, and later makes one of its own. */
void publish_leave_parent(void);
void publish_if_forked(void);

/* Marks the file as that of a process that exited, and prints the summary. */
void publish_exit(void);

#endif
