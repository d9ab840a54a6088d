/* The findings of a sweep as JSON; docs/result-format.md has the keys. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/sweep/describe.h"
#include "cli/sweep/report.h"
#include "output/emitter.h"

#define SWEEP_FORMAT 1

static const char *const outcome_names[OUTCOME_COUNT] = {
	[OUTCOME_CRASH] = "crash",	 [OUTCOME_HANG] = "hang",
	[OUTCOME_ERROR] = "error",	 [OUTCOME_UNDELIVERED] = "undelivered",
	[OUTCOME_SURVIVED] = "survived",
};

static void emit_if_known(struct emitter *out, const char *key, const char *value)
{
	if (value && *value)
		out->string(out, key, value);
	else
		out->null(out, key);
}

static void emit_number_if(struct emitter *out, const char *key, bool is_known, int value)
{
	if (is_known)
		out->number(out, key, (uint64_t)value);
	else
		out->null(out, key);
}

static void emit_caller(struct emitter *out, const struct caller *caller)
{
	char source[PATH_MAX + 16] = "";

	if (caller->source.file)
		snprintf(source, sizeof(source), "%s:%" PRIu32, caller->source.file,
			 caller->source.line);
	emit_if_known(out, "function", caller->source.function);
	emit_if_known(out, "source", source);
	emit_if_known(out, "object", caller->object);
}

static void emit_site(struct emitter *out, const struct site *site)
{
	const struct callers *callers = &site->callers;

	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "op", site->op);
	emit_caller(out, callers->count ? callers->list : &(struct caller){ 0 });
	emit_number_if(out, "rank", site->rank >= 0, site->rank);
	out->open(out, "frames", CONTAINER_LIST);
	for (size_t i = 0; i < callers->count; i++) {
		out->open(out, NULL, CONTAINER_MAP);
		emit_caller(out, &callers->list[i]);
		out->string(out, "address", as_hex(callers->list[i].address).text);
		out->close(out, CONTAINER_MAP);
	}
	out->close(out, CONTAINER_LIST);
	out->close(out, CONTAINER_MAP);
}

static void emit_cause(struct emitter *out, const struct cause *cause)
{
	const struct label signal =
		cause->signal ? signal_label(cause->signal) : (struct label){ "" };

	emit_if_known(out, "signal", cause->kind == CAUSE_CLEAN_SIGNAL ? NULL : signal.text);
	emit_if_known(out, "clean_signal", cause->kind == CAUSE_CLEAN_SIGNAL ? signal.text : NULL);
	emit_if_known(out, "sanitizer", cause->report.summary);
	emit_if_known(out, "program", cause->program);
}

static bool emit_finding(struct emitter *out, const struct sweep *sweep,
			 const struct finding *finding)
{
	const struct trial *trial = &finding->first;
	const struct diagnosis *diagnosis = trial->ending.diagnosis;
	char *command = reproducing_command(sweep, finding, false);

	if (!command)
		return false;
	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "outcome", outcome_names[trial->outcome]);
	emit_cause(out, &trial->cause);
	emit_number_if(out, "status", trial->outcome == OUTCOME_ERROR, trial->status);
	out->open(out, "when", CONTAINER_LIST);
	for (size_t i = 0; i < finding->count; i++)
		out->number(out, NULL, finding->numbers[i]);
	out->close(out, CONTAINER_LIST);
	out->open(out, "sites", CONTAINER_LIST);
	for (size_t i = 0; i < trial->site_count; i++)
		emit_site(out, &trial->sites[i]);
	out->close(out, CONTAINER_LIST);
	out->string(out, "output", trial->ending.tail);
	out->string(out, "reproduce", command);
	free(command);
	if (!diagnosis)
		out->null(out, "why");
	else if (!verdict_emit_as(out, "why", &diagnosis->verdict))
		return false;
	out->close(out, CONTAINER_MAP);
	return true;
}

static bool emit_sweep(struct emitter *out, const void *subject)
{
	const struct sweep *sweep = subject;

	out->open(out, NULL, CONTAINER_MAP);
	out->number(out, "format", SWEEP_FORMAT);
	out->string(out, "rule", sweep->rule);
	out->number(out, "timeout_ns", sweep->timeout_ns);
	out->boolean(out, "complete", sweep->end == SWEEP_COMPLETE);
	out->open(out, "runs", CONTAINER_MAP);
	for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
		out->number(out, outcome_names[outcome], sweep_count(sweep, outcome));
	out->close(out, CONTAINER_MAP);
	out->open(out, "findings", CONTAINER_LIST);
	for (size_t i = 0; i < sweep->finding_count; i++)
		if (!emit_finding(out, sweep, &sweep->findings[i]))
			return false;
	out->close(out, CONTAINER_LIST);
	out->close(out, CONTAINER_MAP);
	return true;
}

bool sweep_report_json(const struct sweep *sweep)
{
	return emit_json(stdout, emit_sweep, sweep);
}
