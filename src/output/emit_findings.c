#include "output/emit_findings.h"

#include "output/emit_profile.h"

static void emit_call(struct emitter *out, const struct named_call *call)
{
	emit_string_or_null(out, "op", call ? call->op : NULL);
	out->open(out, "frames", CONTAINER_LIST);
	for (size_t i = 0; call && i < call->frame_count; i++) {
		out->open(out, NULL, CONTAINER_MAP);
		emit_caller(out, &call->frames[i]);
		out->close(out, CONTAINER_MAP);
	}
	out->close(out, CONTAINER_LIST);
}

static void emit_finding(struct emitter *out, const struct process_finding *finding)
{
	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "check", finding->check);
	out->number(out, "count", finding->count);
	out->string(out, "message", finding->message);
	out->string(out, "manual", finding->manual);
	out->number(out, "first_ns", finding->first.first_ns);
	out->open(out, "sites", CONTAINER_LIST);
	if (finding->call) {
		out->open(out, NULL, CONTAINER_MAP);
		out->string(out, "api", finding->call->site->api);
		emit_caller(out, finding->call->site);
		out->close(out, CONTAINER_MAP);
	}
	out->close(out, CONTAINER_LIST);
	emit_call(out, finding->call);
	if (finding->other) {
		out->open(out, "other", CONTAINER_MAP);
		emit_call(out, finding->other);
		out->close(out, CONTAINER_MAP);
	} else {
		out->null(out, "other");
	}
	out->close(out, CONTAINER_MAP);
}

void emit_findings(struct emitter *out, const struct process *process)
{
	out->open(out, "findings", CONTAINER_LIST);
	for (size_t i = 0; i < process->finding_count; i++)
		emit_finding(out, &process->findings[i]);
	out->close(out, CONTAINER_LIST);
}
