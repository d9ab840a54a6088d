/* What is drawn beside the calls, once those are written and there is a finished job. */
#ifndef LFI_OUTPUT_LOG_PERFETTO_LAYERS_H
#define LFI_OUTPUT_LOG_PERFETTO_LAYERS_H

#include "output/log/perfetto/trace.h"
#include "results/reader/messages.h"

/* It sets the group's end_ns, and so comes first. */
void draw_waits(struct trace *trace, struct trace_group *group, uint64_t now);

/* With the counters. */
void draw_operations(struct trace *trace, struct trace_group *group, struct messages *messages);

/* @groups has one, or NULL, for each process of the job. Returns how many it has drawn. */
uint64_t draw_arrows(struct trace *trace, struct trace_group *const *groups,
		     struct messages *messages);

/* The last. */
void keep_ranks_in_order(struct trace *trace);

#endif
