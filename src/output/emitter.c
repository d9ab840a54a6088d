#include "output/emitter.h"

#include "base/text.h"
#include "output/decode.h"
#include "output/emit_findings.h"
#include "output/emit_profile.h"
#include "output/emit_setup.h"
#include "output/text/units.h"
#include "output/warnings.h"

#define REPORT_FORMAT 1

static void emit_channel(struct emitter *out, const struct job_channel *channel)
{
	out->string(out, "provider", channel->provider);
	out->string(out, "endpoint", channel->endpoint);
}

static struct label error_label(const struct process_error *error)
{
	struct label label;
	struct text text = TEXT_IN(label.text);

	decode_error(&text, (uint32_t)error->first.error);
	text_string(&text);
	return label;
}

/* The errors are sorted by op and code, so those of one code are neighbours. */
static void emit_error_codes(struct emitter *out, const struct process *process,
			     const struct process_op *op)
{
	uint64_t count = 0;

	out->open(out, "error_codes", CONTAINER_MAP);
	for (size_t i = 0; i < process->error_count; i++) {
		const struct process_error *error = &process->errors[i];

		count += error_is_of(error, op) ? error->first.count : 0;
		if (i + 1 < process->error_count && error[1].op == error->op &&
		    error[1].first.error == error->first.error)
			continue;
		if (count)
			out->number(out, error_label(error).text, count);
		count = 0;
	}
	out->close(out, CONTAINER_MAP);
}

static void emit_op(struct emitter *out, const struct process *process, const struct process_op *op)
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
	emit_error_codes(out, process, op);
	emit_number_or_null(out, "total_ns", op->outcomes.total_ns, op->outcomes.total_ns);
	out->close(out, CONTAINER_MAP);
}

static void emit_times(struct emitter *out, const struct times *times)
{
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
	out->number(out, "mean_ns", times_mean(&delays->achieved));
	emit_times(out, &delays->achieved);
	emit_number_or_null(out, "set_ns", delays->was_set, delays->set_ns);
	out->close(out, CONTAINER_MAP);
}

static void emit_link(struct emitter *out, const struct process_rule *share)
{
	const struct link_chunk *link = &share->link;
	const uint64_t asked_rate = link_asked_rate(link, &share->tuning);
	const uint64_t achieved_rate = link_achieved_rate(link);

	if (!(share->rule->flags & RULE_LINKS)) {
		out->null(out, "link");
		return;
	}
	out->open(out, "link", CONTAINER_MAP);
	out->number(out, "asked_ns", link_asked_latency(link, &share->tuning));
	out->number(out, "timed", link->timed);
	emit_number_or_null(out, "mean_ns", link->timed, link_mean_latency(link));
	emit_number_or_null(out, "max_ns", link->timed, link->max_ns);
	emit_number_or_null(out, "asked_bits_per_s", asked_rate, asked_rate);
	emit_number_or_null(out, "achieved_bits_per_s", achieved_rate, achieved_rate);
	out->number(out, "posted", link->posted);
	out->number(out, "posted_bytes", link->posted_bytes);
	out->number(out, "held", link->held);
	out->number(out, "held_bytes", link->held_bytes);
	out->number(out, "cancelled", link->cancelled);
	out->number(out, "discarded", link->discarded);
	out->number(out, "refused", link->refused);
	out->number(out, "escaped", link_escapes(share->misses));
	out->boolean(out, "down", link_is_down(share));
	out->number(out, "waited_for_up", link->waited_for_up);
	out->number(out, "down_max_ns", link->down_max_ns);
	out->close(out, CONTAINER_MAP);
}

static void emit_rule(struct emitter *out, const struct process_rule *share)
{
	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "name", share->rule->name);
	out->number(out, "matched", share->matched);
	out->number(out, "fired", share->fired);
	out->number(out, "undelivered", share->undelivered);
	out->boolean(out, "armed", share->armed);
	emit_delays(out, &share->delays);
	emit_link(out, share);
	emit_number_or_null(out, "signal", share->signal, share->signal);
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

static void emit_rank(struct emitter *out, const char *key, int32_t rank)
{
	emit_number_or_null(out, key, rank >= 0, (uint64_t)rank);
}

static void emit_pending(struct emitter *out, const struct process_pending *pending)
{
	const bool has_tag = pending->flags & PENDING_HAS_TAG;

	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "op", pending->op);
	emit_number_or_null(out, "peer", pending->peer.fi_addr != NO_FI_ADDR,
			    pending->peer.fi_addr);
	emit_string_or_null(out, "tag", has_tag ? as_hex(pending->tag).text : NULL);
	out->number(out, "bytes", pending->bytes);
	out->number(out, "age_ns", pending->age_ns);
	emit_string_or_null(out, "ignore", has_tag ? as_hex(pending->ignore).text : NULL);
	emit_rank(out, "peer_rank", remote_rank(&pending->peer));
	emit_string_or_null(out, "peer_address", pending->peer.address);
	emit_channel(out, &pending->channel);
	out->string(out, "context", as_hex(pending->context).text);
	out->number(out, "tid", (uint32_t)pending->tid);
	out->boolean(out, "multi_recv", pending->flags & PENDING_MULTI_RECV);
	out->boolean(out, "dropped", pending->flags & PENDING_DROPPED);
	out->boolean(out, "probe", pending->flags & PENDING_PROBE);
	out->boolean(out, "age_at_least", pending->age_at_least);
	out->close(out, CONTAINER_MAP);
}

static void emit_latency(struct emitter *out, const struct process_latency *latency)
{
	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "op", latency->op);
	emit_channel(out, &latency->channel);
	out->number(out, "count", latency->times.count);
	emit_times(out, &latency->times);
	out->close(out, CONTAINER_MAP);
}

static void emit_peer(struct emitter *out, const struct process_peer *peer)
{
	const struct remote *remote = &peer->remote;

	out->open(out, NULL, CONTAINER_MAP);
	emit_number_or_null(out, "fi_addr", remote->fi_addr != NO_FI_ADDR, remote->fi_addr);
	emit_string_or_null(out, "address", remote->address);
	emit_rank(out, "rank", remote_rank(remote));
	emit_number_or_null(out, "pid", remote->process,
			    remote->process ? (uint32_t)remote->process->pid : 0);
	emit_string_or_null(out, "host", remote->process ? remote->process->host : NULL);
	emit_channel(out, &peer->channel);
	out->number(out, "calls", peer->calls);
	out->number(out, "bytes", peer->bytes);
	out->close(out, CONTAINER_MAP);
}

static void emit_failure(struct emitter *out, const struct process_error *error)
{
	const struct error_chunk *first = &error->first;
	const bool has_entry = first->flags & ERROR_HAS_ENTRY;
	char digits[24];
	struct text code = TEXT_IN(digits);

	text_add_signed(&code, first->provider_code);
	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "op", error->op);
	emit_string_or_null(out, "error", first->error ? error_label(error).text : NULL);
	out->number(out, "count", first->count);
	emit_number_or_null(out, "peer", error->peer.fi_addr != NO_FI_ADDR, error->peer.fi_addr);
	emit_string_or_null(out, "tag",
			    first->flags & ERROR_HAS_TAG ? as_hex(first->tag).text : NULL);
	out->boolean(out, "injected", first->flags & ERROR_IS_INJECTED);
	emit_rank(out, "peer_rank", remote_rank(&error->peer));
	emit_string_or_null(out, "peer_address", error->peer.address);
	emit_number_or_null(out, "bytes", first->flags & ERROR_HAS_POST, first->bytes);
	emit_number_or_null(out, "len", has_entry, first->length);
	emit_number_or_null(out, "olen", has_entry, first->overflow);
	emit_string_or_null(out, "prov_errno", has_entry ? text_string(&code) : NULL);
	out->boolean(out, "op_guessed", error->is_op_guessed);
	emit_channel(out, &error->channel);
	out->close(out, CONTAINER_MAP);
}

static void emit_received(struct emitter *out, const struct process *process)
{
	struct outcomes sum = { 0 };

	if (!process->is_tracked) {
		out->null(out, "received");
		return;
	}
	for (size_t i = 0; i < process->op_count; i++)
		outcomes_add(&sum, &process->ops[i].outcomes);
	out->open(out, "received", CONTAINER_MAP);
	out->number(out, "messages", sum.messages);
	emit_number_or_null(out, "bytes", !sum.unsized, sum.message_bytes);
	out->number(out, "sent_to_it",
		    process->inbox.sent[MESSAGE_UNTAGGED] + process->inbox.sent[MESSAGE_TAGGED]);
	out->close(out, CONTAINER_MAP);
}

static void emit_counter(struct emitter *out, const struct process_counter *counter)
{
	out->open(out, NULL, CONTAINER_MAP);
	emit_channel(out, &counter->channel);
	out->number(out, "posts", counter->seen.posts);
	emit_number_or_null(out, "value", counter->seen.flags & COUNTER_READ, counter->seen.value);
	emit_number_or_null(out, "errors", counter->seen.flags & COUNTER_ERRORS_READ,
			    counter->seen.errors);
	out->close(out, CONTAINER_MAP);
}

static void emit_registration(struct emitter *out, const struct registration_slot *range)
{
	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "start", as_hex(range->start).text);
	out->number(out, "bytes", range->bytes);
	out->number(out, "count", range->count);
	out->number(out, "total_ns", range->total_ns);
	out->close(out, CONTAINER_MAP);
}

static void emit_traffic(struct emitter *out, const struct process *process)
{
	out->open(out, "pending", CONTAINER_LIST);
	for (size_t i = 0; i < process->pending_count; i++)
		emit_pending(out, &process->pending[i]);
	out->close(out, CONTAINER_LIST);
	out->number(out, "untracked", process->untracked);
	out->number(out, "unsignalled", process->unsignalled);
	out->open(out, "latencies", CONTAINER_LIST);
	for (size_t i = 0; i < process->latency_count; i++)
		emit_latency(out, &process->latencies[i]);
	out->close(out, CONTAINER_LIST);
	out->open(out, "peers", CONTAINER_LIST);
	for (size_t i = 0; i < process->peer_count; i++)
		emit_peer(out, &process->peers[i]);
	out->close(out, CONTAINER_LIST);
	emit_received(out, process);
	out->open(out, "counters", CONTAINER_LIST);
	for (size_t i = 0; i < process->counter_count; i++)
		emit_counter(out, &process->counters[i]);
	out->close(out, CONTAINER_LIST);
	out->open(out, "reregistered", CONTAINER_LIST);
	for (size_t i = 0; i < process->registration_count; i++)
		emit_registration(out, &process->registrations[i]);
	out->close(out, CONTAINER_LIST);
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
	emit_rank(out, "rank", process->rank);
	out->string(out, "state", process_state_name(process->state));
	out->string(out, "command", process->command);

	out->open(out, "ops", CONTAINER_LIST);
	for (size_t i = 0; i < process->op_count; i++)
		emit_op(out, process, &process->ops[i]);
	out->close(out, CONTAINER_LIST);
	out->open(out, "rules", CONTAINER_LIST);
	for (size_t i = 0; i < process->rule_count; i++)
		emit_rule(out, &process->rules[i]);
	out->close(out, CONTAINER_LIST);
	out->open(out, "objects", CONTAINER_LIST);
	for (size_t i = 0; i < process->object_count; i++)
		emit_objects(out, &process->objects[i]);
	out->close(out, CONTAINER_LIST);
	out->open(out, "failures", CONTAINER_LIST);
	for (size_t i = 0; i < process->error_count; i++)
		if (process->errors[i].answer == ANSWER_FAILURE)
			emit_failure(out, &process->errors[i]);
	out->close(out, CONTAINER_LIST);
	emit_findings(out, process);
	emit_traffic(out, process);
	emit_profile(out, process);
	emit_setup(out, &process->setup);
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
