#include "output/activity_totals.h"

#include <sys/param.h>

#include "base/clock.h"

struct time_axis axis_of(const struct job *job, int32_t columns)
{
	uint64_t start_ns = UINT64_MAX, end_ns = 0;

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		if (!process->profile.bucket_count)
			continue;
		start_ns = MIN(start_ns, process->opened_ns);
		end_ns = MAX(end_ns, process->opened_ns + process->profile.wall_ns);
	}
	return (struct time_axis){ start_ns, less_or_zero(end_ns, start_ns), columns };
}

/* Spreads the bucket evenly over the columns that it overlaps. */
static void add_bucket(struct activity *activity, struct time_axis axis,
		       const struct process *process, size_t index)
{
	const struct process_profile *profile = &process->profile;
	const struct timeline_bucket *bucket = &profile->timeline[index];
	const uint64_t offset = index * profile->bucket_ns;
	const double column_ns = (double)axis.length_ns / axis.columns;
	const double length = (double)MIN(profile->bucket_ns, profile->wall_ns - offset);
	const double amounts[ACTIVITY_KINDS] = { (double)bucket->waiting_ns, length,
						 (double)bucket->messages * NS_PER_S / column_ns,
						 (double)bucket->bytes * NS_PER_S / column_ns };
	const double from = (double)(process->opened_ns - axis.start_ns + offset) / column_ns;
	const double to = from + length / column_ns;

	for (int column = (int)MIN(from, axis.columns);
	     from < to && column < to && column < axis.columns; column++)
		for (int kind = 0; kind < ACTIVITY_KINDS; kind++)
			activity->values[kind][column] +=
				amounts[kind] * (MIN(to, column + 1) - MAX(from, column)) /
				(to - from);
}

void total_activity(const struct process *processes, size_t count, struct time_axis axis,
		    struct activity *activity)
{
	*activity = (struct activity){ 0 };
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < processes[i].profile.bucket_count; j++)
			add_bucket(activity, axis, &processes[i], j);
	for (int column = 0; column < axis.columns; column++) {
		double *waiting = &activity->values[ACTIVITY_WAITING][column];

		*waiting = MIN(*waiting / MAX(activity->values[ACTIVITY_ALIVE][column], 1), 1);
		for (int kind = 0; kind < ACTIVITY_KINDS; kind++)
			activity->peaks[kind] =
				MAX(activity->peaks[kind], activity->values[kind][column]);
	}
}
