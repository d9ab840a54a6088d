/* A study for people: a table with a bar for each value, and in HTML a curve too. */
#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"
#include "cli/sweep/describe.h"
#include "cli/sweep/report.h"
#include "cli/vary/curve.h"
#include "cli/vary/report.h"
#include "output/html/document.h"
#include "output/text/table.h"
#include "output/unicode.h"

#define TITLE "Run time for each value of '%s'"
#define LONGEST_BAR 36

/* What the rows have in common. */
struct scale {
	uint64_t baseline_ns;
	uint64_t longest_ns;
	bool has_one_share; /* so that a sentence can tell it, in place of a column */
	bool has_all_runs;
};

static PRINTF_LIKE(1, 2) struct label as_formatted(const char *format, ...)
{
	struct label label;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(label.text, sizeof(label.text), format, arguments);
	va_end(arguments);
	return label;
}

/* One unit for the whole column, so that its digits line up. */
static struct label as_time(uint64_t ns, const struct scale *scale)
{
	if (scale->longest_ns < NS_PER_S)
		return as_formatted("%.1f ms", (double)ns / NS_PER_MS);
	return as_formatted("%.*f s", scale->longest_ns < 10 * NS_PER_S ? 3 : 2,
			    (double)ns / NS_PER_S);
}

/* A share of the transfers, or else a number of calls a run. */
static struct label reach_of(const struct study *study, const struct point *point)
{
	const double share = point->transfers ? (double)point->fired / (double)point->transfers : 0;

	if (!study->only_transmits)
		return as_count(point->fired / point->run_count);
	/* Only all of them are 100%. */
	return as_share(share < 1 ? MIN(share, 0.99) : 1);
}

static struct scale scale_of(const struct study *study, const struct point *baseline)
{
	struct scale scale = { .baseline_ns = MAX(point_times(baseline).median_ns, 1),
			       .longest_ns = 1,
			       .has_one_share = true,
			       .has_all_runs = true };

	for (size_t i = 0; i < study->point_count; i++) {
		const struct point *point = &study->points[i];
		const uint64_t median_ns = point_times(point).median_ns;

		if (!point->run_count)
			continue;
		scale.longest_ns = MAX(scale.longest_ns, median_ns);
		scale.has_all_runs &= point->run_count == study->repeat;
		scale.has_one_share &=
			strcmp(reach_of(study, point).text, reach_of(study, baseline).text) == 0;
	}
	return scale;
}

static void add_row(struct text_table *table, const struct study *study, const struct point *point,
		    const struct scale *scale)
{
	const struct run_times times = point_times(point);
	const double median = (double)MAX(times.median_ns, 1);
	const struct label spread =
		as_formatted("%.1f%%", 100 * (double)(times.max_ns - times.min_ns) / median);

	if (!point->run_count) {
		TABLE_ROW(table, point->value, point->has_failed ? "failed" : "not run");
		return;
	}
	TABLE_ROW(table, point->value, as_time(times.median_ns, scale).text,
		  point->run_count > 1 ? spread.text : NULL,
		  as_formatted("%.2fx", median / (double)scale->baseline_ns).text,
		  scale->has_all_runs ? NULL : as_count(point->run_count).text,
		  scale->has_one_share ? NULL : reach_of(study, point).text,
		  page_bar(table->page, median / (double)scale->longest_ns, LONGEST_BAR).text);
}

static void print_reach(struct page *page, const struct study *study, const struct point *baseline,
			const struct scale *scale)
{
	const uint64_t transfers = baseline->transfers / baseline->run_count;

	if (scale->has_one_share && !baseline->fired)
		page_paragraph(page, "", "The job made %s transfer%s through libfabric in a run.",
			       transfers ? as_count(transfers).text : "no", plural(transfers, "s"));
	else if (!scale->has_one_share)
		page_paragraph(page, "", "With %s=%s a run made %s transfer%s through libfabric.",
			       study->key, baseline->value, as_count(transfers).text,
			       plural(transfers, "s"));
	else if (study->only_transmits)
		page_paragraph(
			page, "",
			"The rule reached %s of the %s transfer%s that a run made through libfabric.",
			reach_of(study, baseline).text, as_count(transfers).text,
			plural(transfers, "s"));
	else
		page_paragraph(
			page, "",
			"The rule fired on %s call%s a run; a run made %s transfer%s through libfabric.",
			reach_of(study, baseline).text,
			plural(baseline->fired / baseline->run_count, "s"),
			as_count(transfers).text, plural(transfers, "s"));
}

/* Whether the range of every value overlaps that of the baseline. */
static bool is_all_noise(const struct study *study, const struct point *baseline)
{
	const struct run_times first = point_times(baseline);
	size_t compared = 0;

	for (size_t i = 0; i < study->point_count; i++) {
		const struct run_times times = point_times(&study->points[i]);

		if (!study->points[i].run_count)
			continue;
		if (times.min_ns > first.max_ns || times.max_ns < first.min_ns)
			return false;
		compared++;
	}
	return compared > 1;
}

static void print_times(struct page *page, const struct study *study, const struct point *baseline)
{
	const struct scale scale = scale_of(study, baseline);
	struct text_table table = {
		.page = page,
		.columns = { { study->key, page->markup ? COLUMN_NUMBER : COLUMN_NAME },
			     { "run time", COLUMN_NUMBER },
			     { "spread", COLUMN_NUMBER },
			     { "slowdown", COLUMN_NUMBER },
			     { "runs", COLUMN_NUMBER },
			     { study->only_transmits ? "reached" : "fired", COLUMN_NUMBER },
			     { "", COLUMN_BAR } }
	};

	for (size_t i = 0; i < study->point_count; i++)
		add_row(&table, study, &study->points[i], &scale);
	page_print(page, "\n");
	table_finish(&table);
	page_print(page, "\n");
	if (study->repeat > 1)
		page_paragraph(page, "",
			       "Each time is the median of %s%" PRIu64
			       " runs; the spread is from the fastest to the slowest.",
			       scale.has_all_runs ? "" : "up to ", study->repeat);
	if (is_all_noise(study, baseline))
		page_paragraph(page, "", "No value differs from %s=%s by more than the spread.",
			       study->key, baseline->value);
	print_reach(page, study, baseline, &scale);
}

static void print_failed_runs(struct page *page, const struct study *study)
{
	const char *shown = NULL;

	for (size_t i = 0; i < study->point_count; i++) {
		const struct point *point = &study->points[i];
		const char *tail = point->last.ending.tail;
		const bool is_same = shown && *tail && strcmp(shown, tail) == 0;

		if (!point->has_failed)
			continue;
		page_print(page, "%s", shown ? "" : "\n");
		page_paragraph(page, page->markup ? "! " : "", "%s=%s failed with %s in run %zu%s",
			       study->key, point->value, point_failure(point).text,
			       point->run_count + 1, is_same ? ", with the same output" : "");
		if (!is_same)
			print_output(page, &point->last);
		shown = tail;
	}
}

static void print_subject(struct page *page, const struct study *study)
{
	char command[1024] = "";
	FILE *stream = fmemopen(command, sizeof(command), "w");

	page->out_of_memory |= !stream;
	for (char **word = study->command; stream && *word; word++) {
		fputs(word == study->command ? "" : " ", stream);
		print_quoted(stream, *word, true);
	}
	if (stream)
		fclose(stream);
	command[sizeof(command) - 1] = '\0';
	page_paragraph(page, "  command  ", "%s%s", command,
		       strlen(command) == sizeof(command) - 1 ? "..." : "");
	page_paragraph(page, "  rule     ", "%s", study->rule);
}

static bool print_study(struct page *page, const struct study *study)
{
	const struct point *baseline = study_baseline(study);

	print_subject(page, study);
	if (baseline && page->markup)
		write_curve(page, study);
	if (baseline)
		print_times(page, study, baseline);
	if (study->interruption)
		page_paragraph(page, "", "%s cut the runs short.",
			       signal_label(study->interruption).text);
	print_failed_runs(page, study);
	page_print(page, "%s", study->warnings.count ? "\n" : "");
	for (size_t i = 0; i < study->warnings.count; i++)
		print_with_hints(page, study->warnings.messages[i]);
	return !page->out_of_memory && !study->warnings.out_of_memory;
}

bool study_report_text(const struct study *study)
{
	struct page page = { .stream = stdout, .options.utf8 = environment_is_utf8() };

	page_paragraph(&page, "", TITLE, study->key);
	return print_study(&page, study);
}

bool study_report_html(const struct study *study)
{
	char title[128];
	struct page page;
	bool is_whole;

	snprintf(title, sizeof(title), TITLE, study->key);
	page = html_begin(stdout, "vary", title);
	html_section(&page, "Run time");
	is_whole = print_study(&page, study);
	return html_end(&page) && is_whole;
}
