#include "output/html/charts.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/heap.h"
#include "output/decode.h"
#include "output/html/document.h"
#include "output/traffic_totals.h"

/* A level is a character from '?' to '~'. */
#define LOWEST_LEVEL '?'
#define LEVELS 63
#define NO_LEVEL ' '
#define MAX_MARKS 4
#define MAX_BINS 128

static void write_levels(FILE *stream, const struct activity *activity, enum activity_kind kind,
			 int32_t columns)
{
	const double full = kind == ACTIVITY_WAITING ? 1 : activity->peaks[kind];

	fprintf(stream, "[%" PRIu64 ",\"", (uint64_t)MIN(full + 0.5, 0x1p63));
	for (int32_t column = 0; column < columns; column++) {
		const double value = activity->values[kind][column];
		const int least = kind != ACTIVITY_WAITING;
		const int level = value > 0 ? MAX((int)(value / full * LEVELS + 0.5), least) : 0;

		if (LOWEST_LEVEL + level == '\\')
			putc_unlocked('\\', stream);
		putc_unlocked(activity->values[ACTIVITY_ALIVE][column] > 0 ? LOWEST_LEVEL + level
									   : NO_LEVEL,
			      stream);
	}
	fputs("\"]", stream);
}

void write_activity(FILE *stream, const struct process *processes, size_t count,
		    struct time_axis axis)
{
	struct activity activity = { 0 };

	if (axis.length_ns)
		total_activity(processes, count, axis, &activity);
	if (activity.peaks[ACTIVITY_ALIVE] <= 0) {
		fputs("null", stream);
		return;
	}
	fputs("[", stream);
	write_levels(stream, &activity, ACTIVITY_WAITING, axis.columns);
	fputs(",", stream);
	write_levels(stream, &activity, ACTIVITY_MESSAGES, axis.columns);
	fputs(",", stream);
	write_levels(stream, &activity, ACTIVITY_BYTES, axis.columns);
	fputs("]", stream);
}

struct mark_list {
	struct packer *packer;
	struct time_axis axis;
	size_t count;
};

static uint64_t on_axis(struct time_axis axis, uint64_t ns)
{
	return MIN(less_or_zero(ns, axis.start_ns), axis.length_ns);
}

static void add_mark(struct mark_list *list, const char *kind, const char *what, uint64_t times,
		     uint64_t first_ns, uint64_t last_ns)
{
	FILE *stream = list->packer->out->stream;

	if (list->count == MAX_MARKS)
		return;
	fprintf(stream, "%s[\"%s\",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",", list->count++ ? "," : "",
		kind, times, on_axis(list->axis, first_ns),
		on_axis(list->axis, MAX(first_ns, last_ns)));
	html_text(&list->packer->page, what);
	packer_flush(list->packer);
	fputs("]", stream);
}

static void mark_faults(struct mark_list *list, const struct process *process)
{
	for (size_t i = 0; i < process->rule_count; i++) {
		const struct process_rule *share = &process->rules[i];
		char what[256];

		snprintf(what, sizeof(what), "rule '%s' (%s) fired", share->rule->name,
			 share->rule->actions);
		if (share->fired && share->first_fired_ns)
			add_mark(list, "fault", what, share->fired, share->first_fired_ns,
				 share->last_fired_ns);
	}
}

static void mark_failures(struct mark_list *list, const struct process *process)
{
	for (size_t i = 0; i < process->error_count; i++) {
		const struct process_error *error = &process->errors[i];
		char buffer[256];
		struct text what = TEXT_IN(buffer);

		if (!error_is_real_failure(error) || !error->first.time_ns)
			continue;
		text_add(&what, error->op);
		text_add(&what, " first failed with ");
		decode_error(&what, (uint32_t)error->first.error);
		add_mark(list, "failure", text_string(&what), 1, error->first.time_ns, 0);
	}
}

void write_marks(struct packer *packer, const struct process *process, struct time_axis axis)
{
	struct mark_list list = { packer, axis, 0 };

	fputs("[", packer->out->stream);
	if (process->state == PROCESS_DIED)
		add_mark(&list, "end", "it did not exit, and was last seen", 1,
			 process->opened_ns + process->profile.wall_ns, 0);
	mark_faults(&list, process);
	mark_failures(&list, process);
	fputs("]", packer->out->stream);
}

void write_matrix(struct page *page)
{
	struct traffic_totals traffic;

	page->out_of_memory |= !total_traffic(page->job, MAX_BINS, &traffic);
	if (traffic.bins) {
		fprintf(page->stream,
			"{\"first\":%" PRIu32 ",\"last\":%" PRIu32 ",\"perBin\":%" PRIu32
			",\"bins\":%" PRIu32 ",\"hasBytes\":%s,\"cells\":[",
			traffic.first_rank, traffic.last_rank, traffic.ranks_per_bin, traffic.bins,
			traffic.has_bytes ? "true" : "false");
		for (uint32_t i = 0; i < traffic.bins * traffic.bins; i++)
			fprintf(page->stream, "%s%" PRIu64 ",%" PRIu64, i ? "," : "",
				traffic.cells[i].calls, traffic.cells[i].bytes);
	}
	fputs(traffic.bins ? "]}" : "null", page->stream);
	heap_free(traffic.cells);
}
