#include "output/emitter.h"

#include "base/text.h"
#include "output/warnings.h"

#define REPORT_FORMAT 1

static void emit_channel(struct emitter *out, const struct job_channel *channel)
{
	out->string(out, "provider", channel->provider);
	out->string(out, "endpoint", channel->endpoint);
}

static void emit_op(struct emitter *out, const struct process_op *op)
{
	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "op", op->name);
	emit_channel(out, &op->channel);
	out->number(out, "ok", op->outcomes.ok);
	out->number(out, "again", op->outcomes.again);
	out->number(out, "errors", op->outcomes.errors);
	out->number(out, "injected", op->outcomes.injected);
	out->number(out, "bytes", op->outcomes.bytes);
	out->open(out, "sizes", CONTAINER_MAP);
	for (uint32_t bucket = 0; bucket < op->size_count; bucket++) {
		char digits[24];
		struct text key = TEXT_IN(digits);

		if (!op->sizes[bucket])
			continue;
		text_add_decimal(&key, bucket_floor(bucket));
		out->number(out, text_string(&key), op->sizes[bucket]);
	}
	out->close(out, CONTAINER_MAP);
	out->close(out, CONTAINER_MAP);
}

static void emit_times(struct emitter *out, const struct times *times)
{
	out->number(out, "mean_ns", times_mean(times));
	out->number(out, "p50_ns", times_percentile(times, 50));
	out->number(out, "p99_ns", times_percentile(times, 99));
	out->number(out, "max_ns", times->max_ns);
}

static void emit_delays(struct emitter *out, const struct delays *delays)
{
	if (!delays->achieved.count) {
		out->null(out, "delay");
		return;
	}
	out->open(out, "delay", CONTAINER_MAP);
	out->number(out, "count", delays->achieved.count);
	out->number(out, "asked_ns", delays->asked_ns);
	emit_times(out, &delays->achieved);
	out->close(out, CONTAINER_MAP);
}

static void emit_rule(struct emitter *out, const struct process_rule *share)
{
	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "name", share->rule->name);
	out->number(out, "matched", share->matched);
	out->number(out, "fired", share->fired);
	out->boolean(out, "armed", share->armed);
	emit_delays(out, &share->delays);
	out->close(out, CONTAINER_MAP);
}

static void emit_objects(struct emitter *out, const struct process_objects *objects)
{
	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "kind", objects->kind);
	emit_channel(out, &objects->channel);
	out->number(out, "opened", objects->opened);
	out->number(out, "closed", objects->closed);
	out->number(out, "open", less_or_zero(objects->opened, objects->closed));
	out->number(out, "busy", objects->busy);
	out->close(out, CONTAINER_MAP);
}

static void emit_warnings(struct emitter *out, const char *const *warnings, size_t count)
{
	out->open(out, "warnings", CONTAINER_LIST);
	for (size_t i = 0; i < count; i++)
		out->string(out, NULL, warnings[i]);
	out->close(out, CONTAINER_LIST);
}

static void emit_process(struct emitter *out, const struct process *process)
{
	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "program", process->program);
	out->number(out, "pid", (uint32_t)process->pid);
	out->string(out, "host", process->host);
	if (process->rank < 0)
		out->null(out, "rank");
	else
		out->number(out, "rank", (uint64_t)process->rank);
	out->string(out, "state", process_state_name(process->state));
	out->string(out, "command", process->command);

	out->open(out, "ops", CONTAINER_LIST);
	for (size_t i = 0; i < process->op_count; i++)
		emit_op(out, &process->ops[i]);
	out->close(out, CONTAINER_LIST);
	out->open(out, "rules", CONTAINER_LIST);
	for (size_t i = 0; i < process->rule_count; i++)
		emit_rule(out, &process->rules[i]);
	out->close(out, CONTAINER_LIST);
	out->open(out, "objects", CONTAINER_LIST);
	for (size_t i = 0; i < process->object_count; i++)
		emit_objects(out, &process->objects[i]);
	out->close(out, CONTAINER_LIST);
	out->open(out, "pending", CONTAINER_LIST);
	out->close(out, CONTAINER_LIST);
	emit_warnings(out, process->warnings, process->warning_count);
	out->close(out, CONTAINER_MAP);
}

static void emit_skipped(struct emitter *out, const struct skipped_file *file)
{
	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "file", file->path);
	out->string(out, "cause", file->cause);
	out->close(out, CONTAINER_MAP);
}

bool emit_job(struct emitter *emitter, const struct job *job)
{
	struct warnings warnings;

	if (!warnings_find(&warnings, job, SCOPE_JOB))
		return false;
	emitter->open(emitter, NULL, CONTAINER_MAP);
	emitter->number(emitter, "format", REPORT_FORMAT);
	emitter->open(emitter, "processes", CONTAINER_LIST);
	for (size_t i = 0; i < job->process_count; i++)
		emit_process(emitter, &job->processes[i]);
	emitter->close(emitter, CONTAINER_LIST);
	emitter->open(emitter, "skipped", CONTAINER_LIST);
	for (size_t i = 0; i < job->skipped_count; i++)
		emit_skipped(emitter, &job->skipped[i]);
	emitter->close(emitter, CONTAINER_LIST);
	emit_warnings(emitter, (const char *const *)warnings.messages, warnings.count);
	emitter->close(emitter, CONTAINER_MAP);
	warnings_free(&warnings);
	return true;
}
