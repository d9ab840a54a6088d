/* A study as JSON; docs/result-format.md has the keys. */
#include <sys/wait.h>

#include "cli/sweep/describe.h"
#include "cli/vary/report.h"
#include "output/emitter.h"

#define VARY_FORMAT 1

static void emit_point(struct emitter *out, const struct point *point)
{
	const struct run_times times = point_times(point);
	const int status = point->last.ending.wait_status;

	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "value", point->value);
	out->open(out, "times_ns", CONTAINER_LIST);
	for (size_t i = 0; i < point->run_count; i++)
		out->number(out, NULL, point->times_ns[i]);
	out->close(out, CONTAINER_LIST);
	emit_number_or_null(out, "median_ns", point->run_count, times.median_ns);
	emit_number_or_null(out, "min_ns", point->run_count, times.min_ns);
	emit_number_or_null(out, "max_ns", point->run_count, times.max_ns);
	out->number(out, "fired", point->fired);
	out->number(out, "transfers", point->transfers);
	out->boolean(out, "failed", point->has_failed);
	emit_number_or_null(out, "status", status && WIFEXITED(status), WEXITSTATUS(status));
	emit_string_or_null(out, "signal",
			    WIFSIGNALED(status) ? signal_label(WTERMSIG(status)).text : NULL);
	out->string(out, "output", point->last.ending.tail);
	out->close(out, CONTAINER_MAP);
}

static bool emit_study(struct emitter *out, const void *subject)
{
	const struct study *study = subject;

	out->open(out, NULL, CONTAINER_MAP);
	out->number(out, "format", VARY_FORMAT);
	out->open(out, "command", CONTAINER_LIST);
	for (char **word = study->command; *word; word++)
		out->string(out, NULL, *word);
	out->close(out, CONTAINER_LIST);
	out->string(out, "rule", study->rule);
	out->string(out, "key", study->key);
	out->number(out, "repeat", study->repeat);
	out->boolean(out, "complete", !study->interruption);
	out->boolean(out, "only_transmits", study->only_transmits);
	out->open(out, "values", CONTAINER_LIST);
	for (size_t i = 0; i < study->point_count; i++)
		emit_point(out, &study->points[i]);
	out->close(out, CONTAINER_LIST);
	out->open(out, "warnings", CONTAINER_LIST);
	for (size_t i = 0; i < study->warnings.count; i++)
		out->string(out, NULL, study->warnings.messages[i]);
	out->close(out, CONTAINER_LIST);
	out->close(out, CONTAINER_MAP);
	return !study->warnings.out_of_memory;
}

bool study_report_json(const struct study *study)
{
	return emit_json(stdout, emit_study, study);
}
