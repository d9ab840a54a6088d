/* A comparison as JSON; docs/result-format.md has the keys. */
#include "cli/diff/report.h"
#include "output/emitter.h"
#include "output/verdict/verdict.h"

#define DIFF_FORMAT 1

static const char *side_key(enum side side)
{
	return side == SIDE_A ? "a" : "b";
}

static void emit_change(struct emitter *out, const struct change *change)
{
	static const char *const topics[TOPIC_COUNT] = {
		[TOPIC_VERDICT] = "verdict",	 [TOPIC_STATE] = "state",
		[TOPIC_ERROR] = "error",	 [TOPIC_FINDING] = "finding",
		[TOPIC_PROCESSES] = "processes", [TOPIC_SLOW_RANK] = "slow-rank",
		[TOPIC_FAULT] = "fault",	 [TOPIC_SETTING] = "setting",
		[TOPIC_TIME] = "time",		 [TOPIC_TRAFFIC] = "traffic",
		[TOPIC_SIZES] = "sizes",	 [TOPIC_CALLS] = "calls",
		[TOPIC_WAITING] = "waiting",	 [TOPIC_SITE] = "site",
	};
	int32_t last_rank = -1;

	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "topic", topics[change->topic]);
	out->string(out, "run", side_key(change->side));
	out->open(out, "ranks", CONTAINER_LIST);
	for (size_t i = 0; i < change->process_count; i++) {
		if (change->processes[i]->rank <= last_rank)
			continue;
		last_rank = change->processes[i]->rank;
		out->number(out, NULL, (uint64_t)last_rank);
	}
	out->close(out, CONTAINER_LIST);
	out->string(out, "summary", change->sentence);
	out->close(out, CONTAINER_MAP);
}

static void emit_run(struct emitter *out, const struct comparison *comparison, enum side side)
{
	const struct diff_run *run = &comparison->runs[side];

	out->open(out, side_key(side), CONTAINER_MAP);
	out->string(out, "path", run->path);
	out->number(out, "processes", run->job->process_count);
	out->number(out, "skipped", run->job->skipped_count);
	out->string(out, "verdict", verdict_name(run->verdict.kind));
	emit_number_or_null(out, "wall_ns", run->wall_ns, run->wall_ns);
	emit_number_or_null(out, "start_up_ns", run->work_ns, run->start_up_ns);
	emit_number_or_null(out, "waiting_ns", run->waiting.process_count, mean_waiting(run));
	emit_number_or_null(out, "messages", has_traffic(comparison), run->messages);
	emit_number_or_null(out, "bytes", has_traffic(comparison), run->bytes);
	out->close(out, CONTAINER_MAP);
}

/* Opens the map of one run, or writes null. */
static bool open_side(struct emitter *out, enum side side, bool is_there)
{
	if (is_there)
		out->open(out, side_key(side), CONTAINER_MAP);
	else
		out->null(out, side_key(side));
	return is_there;
}

static void emit_pair(struct emitter *out, const struct comparison *comparison,
		      const struct process_pair *pair)
{
	const int32_t rank = either_process(pair)->rank;

	out->open(out, NULL, CONTAINER_MAP);
	emit_number_or_null(out, "rank", rank >= 0, (uint64_t)rank);
	for_each_side(side) {
		const struct process *process = pair->processes[side];

		if (!open_side(out, side, process) || !process)
			continue;
		out->string(out, "program", process->program);
		out->number(out, "pid", (uint32_t)process->pid);
		out->string(out, "state", process_state_name(process->state));
		emit_number_or_null(out, "waiting_ns", process->profile.thread_count,
				    process->profile.waiting_ns);
		emit_number_or_null(out, "bytes", process->op_count,
				    bytes_sent(&comparison->runs[side], process));
		out->close(out, CONTAINER_MAP);
	}
	out->close(out, CONTAINER_MAP);
}

static void emit_site(struct emitter *out, const struct site_pair *pair)
{
	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "api", site_api(pair));
	for_each_side(side) {
		const struct call_site *site = pair->sites[side];

		if (!open_side(out, side, site) || !site)
			continue;
		out->string(out, "place", site->place);
		out->number(out, "sites", pair->site_counts[side]);
		out->number(out, "waiting_ns", pair->waiting_ns[side]);
		out->close(out, CONTAINER_MAP);
	}
	out->close(out, CONTAINER_MAP);
}

/* @amount_key may be NULL. */
static void emit_tally(struct emitter *out, const char *key, const struct diff_tally *tally,
		       const char *amount_key)
{
	out->open(out, key, CONTAINER_LIST);
	for (size_t i = 0; i < tally->count; i++) {
		const struct tally_row *row = &tally->rows[i];

		out->open(out, NULL, CONTAINER_MAP);
		out->string(out, "name", row->name);
		for_each_side(side) {
			if (!open_side(out, side, !row->is_unseen[side]))
				continue;
			out->number(out, "count", row->counts[side]);
			if (amount_key)
				out->number(out, amount_key, row->amounts[side]);
			out->close(out, CONTAINER_MAP);
		}
		out->close(out, CONTAINER_MAP);
	}
	out->close(out, CONTAINER_LIST);
}

static void emit_details(struct emitter *out, const struct comparison *comparison)
{
	out->open(out, "processes", CONTAINER_LIST);
	for (size_t i = 0; i < comparison->pair_count; i++)
		emit_pair(out, comparison, &comparison->pairs[i]);
	out->close(out, CONTAINER_LIST);
	out->open(out, "sites", CONTAINER_LIST);
	for (size_t i = 0; i < comparison->site_count; i++)
		emit_site(out, &comparison->sites[i]);
	out->close(out, CONTAINER_LIST);
	emit_tally(out, "ops", &comparison->ops, "bytes");
	emit_tally(out, "sizes", &comparison->sizes, "from");
	emit_tally(out, "errors", &comparison->errors, NULL);
	emit_tally(out, "findings", &comparison->findings, "sites");
	emit_tally(out, "faults", &comparison->faults, NULL);
	out->open(out, "settings", CONTAINER_LIST);
	for (size_t i = 0; i < comparison->setting_count; i++) {
		out->open(out, NULL, CONTAINER_MAP);
		out->string(out, "name", comparison->settings[i].name);
		for_each_side(side)
			emit_string_or_null(out, side_key(side),
					    comparison->settings[i].values[side]);
		out->close(out, CONTAINER_MAP);
	}
	out->close(out, CONTAINER_LIST);
}

static bool emit_comparison(struct emitter *out, const void *subject)
{
	static const char *const matches[] = { [TRAFFIC_UNKNOWN] = NULL,
					       [TRAFFIC_SAME] = "same",
					       [TRAFFIC_SIMILAR] = "similar",
					       [TRAFFIC_DIFFERENT] = "different" };
	const struct comparison *comparison = subject;

	out->open(out, NULL, CONTAINER_MAP);
	out->number(out, "format", DIFF_FORMAT);
	out->open(out, "changes", CONTAINER_LIST);
	for (size_t i = 0; i < comparison->change_count; i++)
		emit_change(out, &comparison->changes[i]);
	out->close(out, CONTAINER_LIST);
	emit_string_or_null(out, "traffic", matches[comparison->traffic]);
	out->open(out, "notes", CONTAINER_LIST);
	for (size_t i = 0; i < comparison->notes.count; i++)
		out->string(out, NULL, comparison->notes.messages[i]);
	out->close(out, CONTAINER_LIST);
	for_each_side(side)
		emit_run(out, comparison, side);
	emit_details(out, comparison);
	out->close(out, CONTAINER_MAP);
	return true;
}

bool comparison_write_json(FILE *stream, const struct comparison *comparison)
{
	return emit_json(stream, emit_comparison, comparison);
}
