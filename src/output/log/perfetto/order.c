/*
 * Perfetto 47 ignores process_sort_index: it sorts processes by their number of slices, and then by
 * name. So each gets as many as the next has, on a track that it hides because of its name.
 */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "output/log/perfetto/layers.h"

#define HIDDEN_TRACK "Rank Order Timeline"
/* The padding may be this much more than all real slices. Each takes a third of their room. */
#define SPARE_SLICES 100000

static uint64_t pad(struct trace *trace, bool writes)
{
	const struct trace_group *next = NULL;
	uint64_t wanted = 0, sum = 0;

	for (size_t i = trace->group_count; i > 0; i--) {
		struct trace_group *group = trace->groups[i - 1];

		if (!group->is_named || group->key->rank < 0) {
			wanted = MAX(wanted, group->slice_count + group->is_named);
			continue;
		}
		if (next && strcmp(trace_group_name(group).text, trace_group_name(next).text) > 0)
			wanted++;
		wanted = MAX(wanted, group->slice_count);
		sum += wanted - group->slice_count;
		while (writes && group->slice_count < wanted) {
			trace_begin(trace, group,
				    &(struct trace_event){
					    PHASE_MARK, HIDDEN_TRACK, "order",
					    .time_ns = MAX(group->last_ns, trace->origin_ns) });
			fprintf(trace->stream, ", \"id\": %" PRIu32 "}", group->pid);
		}
		next = group;
	}
	return sum;
}

void keep_ranks_in_order(struct trace *trace)
{
	uint64_t slice_count = 0;

	for (size_t i = 0; i < trace->group_count; i++)
		slice_count += trace->groups[i]->slice_count;
	if (pad(trace, false) <= slice_count + SPARE_SLICES)
		pad(trace, true);
}
