/* The keys of a process that say how long it waited, where and when. */
#ifndef LFI_OUTPUT_EMIT_PROFILE_H
#define LFI_OUTPUT_EMIT_PROFILE_H

#include "output/tree.h"
#include "results/reader/job.h"

/* The keys of @site but `api`, into an open map. */
void emit_caller(struct emitter *out, const struct call_site *site);
void emit_profile(struct emitter *out, const struct process *process);

#endif
