/* The data that charts.js draws, as JSON values. It says what their members mean. */
#ifndef LFI_OUTPUT_HTML_CHARTS_H
#define LFI_OUTPUT_HTML_CHARTS_H

#include "output/activity_totals.h"
#include "output/html/packer.h"

/* null if the processes have no timeline. */
void write_activity(FILE *stream, const struct process *processes, size_t count,
		    struct time_axis axis);
/* Its faults, failures and end. */
void write_marks(struct packer *packer, const struct process *process, struct time_axis axis);
/* null if no rank called another. */
void write_matrix(struct page *page);

#endif
