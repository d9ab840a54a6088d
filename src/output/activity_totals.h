/* The waiting, messages and bytes of a finished job over time, for any format. */
#ifndef LFI_OUTPUT_ACTIVITY_TOTALS_H
#define LFI_OUTPUT_ACTIVITY_TOTALS_H

#include "results/reader/job.h"

#define MAX_ACTIVITY_COLUMNS 120

enum activity_kind {
	ACTIVITY_WAITING,  /* as a share of the next */
	ACTIVITY_ALIVE,	   /* the time for which processes were there to wait */
	ACTIVITY_MESSAGES, /* a second */
	ACTIVITY_BYTES,	   /* a second */
	ACTIVITY_KINDS
};

struct time_axis {
	uint64_t start_ns;
	uint64_t length_ns; /* 0 if no process has a timeline */
	int32_t columns;
};

struct activity {
	double values[ACTIVITY_KINDS][MAX_ACTIVITY_COLUMNS];
	double peaks[ACTIVITY_KINDS];
};

struct time_axis axis_of(const struct job *job, int32_t columns);
/* @processes are of the job of @axis, which has a length. */
void total_activity(const struct process *processes, size_t count, struct time_axis axis,
		    struct activity *activity);

#endif
