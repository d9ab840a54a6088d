/* The job's waiting, messages and bytes over time, in a line each. */
#include <sys/param.h>

#include "base/clock.h"
#include "output/text/page.h"

#define COLUMNS 60
#define LEVELS 8

enum activity_kind {
	ACTIVITY_WAITING,
	ACTIVITY_MESSAGES,
	ACTIVITY_BYTES,
	ACTIVITY_ALIVE, /* the time for which processes were there to wait */
	ACTIVITY_KINDS
};

struct activity {
	uint64_t start_ns;
	double column_ns;
	double sums[ACTIVITY_KINDS][COLUMNS];
};

/* Spreads the bucket evenly over the columns that it overlaps. */
static void add_bucket(struct activity *activity, const struct process *process, size_t index)
{
	const struct process_profile *profile = &process->profile;
	const struct timeline_bucket *bucket = &profile->timeline[index];
	const uint64_t offset = index * profile->bucket_ns;
	const double length = (double)MIN(profile->bucket_ns, profile->wall_ns - offset);
	const double amounts[ACTIVITY_KINDS] = { (double)bucket->waiting_ns,
						 (double)bucket->messages, (double)bucket->bytes,
						 length };
	const double from =
		(double)(process->opened_ns - activity->start_ns + offset) / activity->column_ns;
	const double to = from + length / activity->column_ns;

	for (int column = (int)from; from < to && column < to && column < COLUMNS; column++)
		for (int kind = 0; kind < ACTIVITY_KINDS; kind++)
			activity->sums[kind][column] += amounts[kind] *
							(MIN(to, column + 1) - MAX(from, column)) /
							(to - from);
}

static double peak_of(const double *values)
{
	double peak = 0;

	for (int column = 0; column < COLUMNS; column++)
		peak = MAX(peak, values[column]);
	return peak;
}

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
	const double peak = peak_of(activity->sums[kind]);
	const uint64_t rate = (uint64_t)MIN(peak * NS_PER_S / activity->column_ns + 1, 0x1p63);

	if (peak <= 0)
		return;
	print_line(page, title, activity->sums[kind], peak);
	page_print(page, "  up to %s/s\n",
		   kind == ACTIVITY_BYTES ? as_bytes(rate).text : as_rough_count(rate).text);
}

void print_activity(struct page *page)
{
	const struct process *first = page->job->processes, *end = first + page->job->process_count;
	struct activity activity = { .start_ns = UINT64_MAX };
	double *waiting = activity.sums[ACTIVITY_WAITING];
	uint64_t end_ns = 0;

	for (const struct process *process = first; process < end; process++) {
		if (!process->profile.bucket_count)
			continue;
		activity.start_ns = MIN(activity.start_ns, process->opened_ns);
		end_ns = MAX(end_ns, process->opened_ns + process->profile.wall_ns);
	}
	if (end_ns <= activity.start_ns)
		return;
	activity.column_ns = (double)(end_ns - activity.start_ns) / COLUMNS;
	for (const struct process *process = first; process < end; process++)
		for (size_t i = 0; i < process->profile.bucket_count; i++)
			add_bucket(&activity, process, i);
	for (int column = 0; column < COLUMNS; column++)
		waiting[column] /= MAX(activity.sums[ACTIVITY_ALIVE][column], 1);
	page_print(page, "\nTimeline of %s\n", as_duration(end_ns - activity.start_ns).text);
	print_line(page, "waiting", waiting, 1);
	page_print(page, "  up to %s\n", as_share(MIN(peak_of(waiting), 1)).text);
	print_rate(page, &activity, "messages", ACTIVITY_MESSAGES);
	print_rate(page, &activity, "bytes", ACTIVITY_BYTES);
}
