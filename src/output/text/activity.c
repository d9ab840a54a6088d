/* The job's waiting, messages and bytes over time, in a line each. */
#include <sys/param.h>

#include "output/activity_totals.h"
#include "output/text/page.h"

#define COLUMNS 60
#define LEVELS 8

static void print_line(struct page *page, const char *title, const double *values, double full)
{
	static const char *const marks[][LEVELS + 1] = {
		{ " ", ".", ":", "-", "=", "+", "*", "%", "#" },
		{ " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
	};

	page_print(page, "  %-8s  |", title);
	for (int column = 0; column < COLUMNS; column++) {
		const int level = (int)(MIN(values[column] / full, 1) * LEVELS + 0.5);

		page_print(page, "%s", marks[page->options.utf8][MAX(level, values[column] > 0)]);
	}
	page_print(page, "|");
}

static void print_rate(struct page *page, const struct activity *activity, const char *title,
		       enum activity_kind kind)
{
	const double peak = activity->peaks[kind];
	const uint64_t rate = (uint64_t)MIN(peak + 1, 0x1p63);

	if (peak <= 0)
		return;
	print_line(page, title, activity->values[kind], peak);
	page_print(page, "  up to %s/s\n",
		   kind == ACTIVITY_BYTES ? as_bytes(rate).text : as_rough_count(rate).text);
}

void print_activity(struct page *page)
{
	const struct time_axis axis = axis_of(page->job, COLUMNS);
	struct activity activity;

	if (!axis.length_ns)
		return;
	total_activity(page->job->processes, page->job->process_count, axis, &activity);
	page_print(page, "\nTimeline of %s\n", as_duration(axis.length_ns).text);
	print_line(page, "waiting", activity.values[ACTIVITY_WAITING], 1);
	page_print(page, "  up to %s\n", as_share(activity.peaks[ACTIVITY_WAITING]).text);
	print_rate(page, &activity, "messages", ACTIVITY_MESSAGES);
	print_rate(page, &activity, "bytes", ACTIVITY_BYTES);
}
