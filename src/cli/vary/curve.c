#include "cli/vary/curve.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/value.h"
#include "output/html/document.h"

/* The picture's own units. The curve lies inside the margins. */
#define WIDTH 720
#define HEIGHT 320
#define LEFT 70
#define RIGHT 690
#define TOP 20
#define BOTTOM 270
#define INSET 20
#define LABEL_WIDTH 56
#define DOT_WIDTH 5
#define MOST_GRID_LINES 6

struct curve {
	struct page *page;
	const struct study *study;
	number_parser *parse; /* NULL if the values are spaced evenly */
	uint64_t step_ns;     /* between grid lines */
	uint64_t top_ns;
};

/* Whether the values ascend, and lie far enough apart for their dots. */
static bool fits_scale(const struct study *study, number_parser *parse)
{
	uint64_t first = 0, previous = 0, least_gap = UINT64_MAX, value = 0;

	for (size_t i = 0; i < study->point_count; i++, previous = value) {
		if (parse(span_of(study->points[i].value), &value) || (i && value <= previous))
			return false;
		first = i ? first : value;
		least_gap = i ? MIN(least_gap, value - previous) : least_gap;
	}
	return study->point_count > 1 &&
	       least_gap >= (value - first) / ((RIGHT - LEFT - 2 * INSET) / DOT_WIDTH);
}

static double place_of(const struct curve *curve, size_t index)
{
	uint64_t value = index;

	if (curve->parse)
		curve->parse(span_of(curve->study->points[index].value), &value);
	return (double)value;
}

static int32_t x_of(const struct curve *curve, size_t index)
{
	const double first = place_of(curve, 0);
	const double range = place_of(curve, curve->study->point_count - 1) - first;
	const double part = range > 0 ? (place_of(curve, index) - first) / range : 0.5;

	return LEFT + INSET + (int32_t)(part * (RIGHT - LEFT - 2 * INSET));
}

static int32_t y_of(const struct curve *curve, uint64_t ns)
{
	return BOTTOM - (int32_t)((double)ns / (double)curve->top_ns * (BOTTOM - TOP) + 0.5);
}

static void choose_grid(struct curve *curve)
{
	static const uint64_t factors[] = { 1, 2, 5 };
	uint64_t longest_ns = 1, power = 1;

	for (size_t i = 0; i < curve->study->point_count; i++)
		longest_ns = MAX(longest_ns, point_times(&curve->study->points[i]).max_ns);
	curve->step_ns = 1;
	for (size_t i = 0; curve->step_ns * MOST_GRID_LINES < longest_ns; i++) {
		curve->step_ns = power * factors[i % ARRAY_SIZE(factors)];
		power *= (i + 1) % ARRAY_SIZE(factors) ? 1 : 10;
	}
	curve->top_ns = roundup(longest_ns, curve->step_ns);
}

static void write_label(const struct curve *curve, int32_t x, int32_t y, const char *text)
{
	fprintf(curve->page->stream, "<text x=%" PRId32 " y=%" PRId32 ">", x, y);
	html_text(curve->page, text);
	fputs("</text>\n", curve->page->stream);
}

static void write_axes(const struct curve *curve)
{
	FILE *stream = curve->page->stream;
	int32_t free_x = 0;

	for (uint64_t ns = 0; ns <= curve->top_ns; ns += curve->step_ns) {
		fprintf(stream, "<path class=grid d=\"M%d %" PRId32 "H%d\"/>", LEFT,
			y_of(curve, ns), RIGHT);
		write_label(curve, LEFT / 2, y_of(curve, ns) + 4, ns ? as_duration(ns).text : "0");
	}
	for (size_t i = 0; i < curve->study->point_count; i++) {
		if (x_of(curve, i) < free_x)
			continue;
		write_label(curve, x_of(curve, i), BOTTOM + 20, curve->study->points[i].value);
		free_x = x_of(curve, i) + LABEL_WIDTH;
	}
	write_label(curve, (LEFT + RIGHT) / 2, HEIGHT - 8, curve->study->key);
}

static void write_point(const struct curve *curve, size_t index)
{
	const struct point *point = &curve->study->points[index];
	const struct run_times times = point_times(point);
	const int32_t x = x_of(curve, index);
	FILE *stream = curve->page->stream;

	if (!point->run_count) {
		write_label(curve, x, BOTTOM - 8, point->has_failed ? "failed" : "not run");
		return;
	}
	fprintf(stream,
		"<path class=spread d=\"M%" PRId32 " %" PRId32 "h-5h10h-5V%" PRId32 "h-5h10\"/>"
		"<circle cx=%" PRId32 " cy=%" PRId32 " r=4><title>",
		x, y_of(curve, times.min_ns), y_of(curve, times.max_ns), x,
		y_of(curve, times.median_ns));
	html_text(curve->page, point->value);
	fprintf(stream, ": %s, from %s to %s</title></circle>\n", as_duration(times.median_ns).text,
		as_duration(times.min_ns).text, as_duration(times.max_ns).text);
}

void write_curve(struct page *page, const struct study *study)
{
	struct curve curve = { .page = page, .study = study };
	char pen = 'M';

	if (fits_scale(study, parse_duration))
		curve.parse = parse_duration;
	else if (fits_scale(study, parse_size))
		curve.parse = parse_size;
	choose_grid(&curve);
	fprintf(page->stream,
		"<svg class=curve viewBox=\"0 0 %d %d\" role=img aria-label=\"Run time for each "
		"value, as in the table below\">\n",
		WIDTH, HEIGHT);
	write_axes(&curve);
	fputs("<path class=line d=\"", page->stream);
	for (size_t i = 0; i < study->point_count; i++) {
		const struct point *point = &study->points[i];

		if (point->run_count)
			fprintf(page->stream, "%c%" PRId32 " %" PRId32, pen, x_of(&curve, i),
				y_of(&curve, point_times(point).median_ns));
		pen = point->run_count ? 'L' : 'M';
	}
	fputs("\"/>\n", page->stream);
	for (size_t i = 0; i < study->point_count; i++)
		write_point(&curve, i);
	fputs("</svg>\n", page->stream);
	if (!curve.parse && study->point_count > 2)
		fputs("<p class=note>The values are spaced evenly, not to scale.</p>\n",
		      page->stream);
}
