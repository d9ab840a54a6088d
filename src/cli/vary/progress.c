#include "cli/vary/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/message.h"
#include "output/text/units.h"
#include "output/unicode.h"

#define ERASE_LINE "\r\033[K"
#define USUAL_COLUMNS 80

struct standing {
	uint64_t done;
	uint64_t total;
	uint64_t left_ns; /* 0 until every value has been run */
};

static bool is_on_terminal(void)
{
	const char *kind = getenv("TERM");

	return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

static struct standing standing_of(const struct study *study)
{
	struct standing standing = { 0 };
	bool knows_all = true;

	for (size_t i = 0; i < study->point_count; i++) {
		const struct point *point = &study->points[i];
		const uint64_t done = point->run_count + point->has_failed;
		const uint64_t left = point->has_failed ? 0 : study->repeat - done;

		standing.done += done;
		standing.total += done + left;
		standing.left_ns += left * point->last.ending.duration_ns;
		knows_all &= done > 0;
	}
	if (!knows_all)
		standing.left_ns = 0;
	return standing;
}

void progress_before(const struct study *study, const struct point *point)
{
	const struct standing standing = standing_of(study);
	const uint64_t whole_seconds_ns = (standing.left_ns / NS_PER_S + 1) * NS_PER_S;
	char raw[256], safe[4 * sizeof(raw)], left[80] = "";
	struct text line = TEXT_IN(safe);
	struct winsize window = { 0 };

	if (!is_on_terminal())
		return;
	if (standing.left_ns)
		snprintf(left, sizeof(left), ", about %s left", as_duration(whole_seconds_ns).text);
	snprintf(raw, sizeof(raw), "lfi: [%" PRIu64 "/%" PRIu64 "] %s=%s%s", standing.done + 1,
		 standing.total, study->key, point->value, left);
	text_add_printable(&line, raw, environment_is_utf8());
	text_string(&line);
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	/* A line that wrapped could not be erased. An error message overwrites it from the left. */
	fprintf(stderr, ERASE_LINE "%.*s\r",
		(int)printable_fit(safe, line.length, (size_t)(window.ws_col ?: USUAL_COLUMNS) - 1),
		safe);
}

void progress_erase(void)
{
	if (is_on_terminal())
		fputs(ERASE_LINE, stderr);
}

void progress_after(const struct study *study, const struct point *point)
{
	const struct standing standing = standing_of(study);

	if (point->has_failed)
		tell("[%" PRIu64 "/%" PRIu64 "] %s=%s: failed with %s", standing.done,
		     standing.total, study->key, point->value, point_failure(point).text);
	else if (!is_on_terminal())
		tell("[%" PRIu64 "/%" PRIu64 "] %s=%s: %s", standing.done, standing.total,
		     study->key, point->value, as_duration(point->last.ending.duration_ns).text);
}
