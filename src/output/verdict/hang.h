/* The verdict on a job in which some process has long waited. */
#ifndef LFI_OUTPUT_VERDICT_HANG_H
#define LFI_OUTPUT_VERDICT_HANG_H

#include "output/verdict/judgement.h"

/* Leaves the summary empty if nobody waits. False if memory ran out. */
bool hang_find(struct job_verdict *verdict, const struct job *job);

#endif
