/* The report as Prometheus metrics: one function, and one row, for each family. */
#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"
#include "output/prometheus/series.h"
#include "output/report.h"
#include "output/text/units.h"

/* All series of a histogram have the same bounds, so that they can be summed: powers of 4. */
#define BOUND_BITS 2
#define LAST_SIZE_BIT 30
#define FIRST_TIME_BIT 8
#define LAST_TIME_BIT 36

#define CHANNEL_LABELS(channel) "provider", (channel).provider, "endpoint", (channel).endpoint
#define OP_LABELS(op) "op", (op)->name, CHANNEL_LABELS((op)->channel)

static struct label as_seconds(uint64_t ns)
{
	struct label label = { "" };
	struct text text = TEXT_IN(label.text);

	text_add_decimal(&text, ns / NS_PER_S);
	text_add(&text, ".");
	text_add_padded(&text, ns % NS_PER_S, 9);
	return label;
}

static void put(struct exposition *out, uint64_t value)
{
	series_sample(out, "", NULL, as_plain(value).text);
}

static void end_histogram(struct exposition *out, uint64_t count, const char *sum)
{
	series_sample(out, "_bucket", "+Inf", as_plain(count).text);
	series_sample(out, "_sum", NULL, sum);
	series_sample(out, "_count", NULL, as_plain(count).text);
}

static void put_times(struct exposition *out, const struct times *times, uint64_t total_ns)
{
	uint32_t bucket = times->first;
	uint64_t below = 0;

	for (uint32_t bit = FIRST_TIME_BIT; bit <= LAST_TIME_BIT; bit += BOUND_BITS) {
		for (; bucket < MIN(times->end, time_bucket(BIT(bit))); bucket++)
			below += times->buckets[bucket - times->first];
		series_sample(out, "_bucket", as_seconds(BIT(bit) - 1).text, as_plain(below).text);
	}
	end_histogram(out, times->count, as_seconds(total_ns).text);
}

static void put_state(struct exposition *out, const struct process *process)
{
	for (enum process_state state = 0; state < PROCESS_STATE_COUNT; state++) {
		SERIES(out, process, "state", process_state_name(state));
		put(out, process->state == state);
	}
}

static void put_calls(struct exposition *out, const struct process *process)
{
	for (size_t i = 0; i < process->op_count; i++) {
		const struct process_op *op = &process->ops[i];

		SERIES(out, process, OP_LABELS(op), "outcome", "ok");
		put(out, op->outcomes.ok);
		SERIES(out, process, OP_LABELS(op), "outcome", "again");
		put(out, op->outcomes.again);
		SERIES(out, process, OP_LABELS(op), "outcome", "error");
		put(out, op->outcomes.errors);
	}
}

static void put_injected(struct exposition *out, const struct process *process)
{
	for (size_t i = 0; i < process->op_count; i++) {
		SERIES(out, process, OP_LABELS(&process->ops[i]));
		put(out, process->ops[i].outcomes.injected);
	}
}

static void put_sizes(struct exposition *out, const struct process *process)
{
	for (size_t i = 0; i < process->op_count; i++) {
		const struct process_op *op = &process->ops[i];
		uint64_t below = 0;

		if (!op->size_count)
			continue;
		SERIES(out, process, OP_LABELS(op));
		for (uint32_t bit = 0; bit <= LAST_SIZE_BIT; bit++) {
			below += bit < op->size_count ? op->sizes[bit] : 0;
			if (bit % BOUND_BITS == 0)
				series_sample(out, "_bucket", as_plain(BIT(bit) - 1).text,
					      as_plain(below).text);
		}
		end_histogram(out, op->outcomes.ok, as_plain(op->outcomes.bytes).text);
	}
}

static void put_matched(struct exposition *out, const struct process *process)
{
	for (size_t i = 0; i < process->rule_count; i++) {
		SERIES(out, process, "rule", process->rules[i].rule->name);
		put(out, process->rules[i].matched);
	}
}

static void put_fired(struct exposition *out, const struct process *process)
{
	for (size_t i = 0; i < process->rule_count; i++) {
		SERIES(out, process, "rule", process->rules[i].rule->name);
		put(out, process->rules[i].fired);
	}
}

static void put_delays(struct exposition *out, const struct process *process)
{
	for (size_t i = 0; i < process->rule_count; i++) {
		const struct times *achieved = &process->rules[i].delays.achieved;

		if (!achieved->count)
			continue;
		SERIES(out, process, "rule", process->rules[i].rule->name);
		put_times(out, achieved, achieved->total_ns);
	}
}

static void put_link_transmits(struct exposition *out, const struct process_rule *share,
			       const struct process *process)
{
	const struct {
		const char *name;
		uint64_t count;
	} outcomes[] = {
		{ "posted", share->link.posted },	    { "cancelled", share->link.cancelled },
		{ "discarded", share->link.discarded },	    { "refused", share->link.refused },
		{ "escaped", link_escapes(share->misses) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++) {
		SERIES(out, process, "rule", share->rule->name, "outcome", outcomes[i].name);
		put(out, outcomes[i].count);
	}
}

static void put_link_outcomes(struct exposition *out, const struct process *process)
{
	for (size_t i = 0; i < process->rule_count; i++)
		if (process->rules[i].rule->flags & RULE_LINKS)
			put_link_transmits(out, &process->rules[i], process);
}

/* Starts the series of the next link after @share, or of the first. NULL after the last. */
static const struct process_rule *next_link(struct exposition *out, const struct process *process,
					    const struct process_rule *share)
{
	for (size_t i = share ? (size_t)(share - process->rules) + 1 : 0; i < process->rule_count;
	     i++)
		if (process->rules[i].rule->flags & RULE_LINKS) {
			SERIES(out, process, "rule", process->rules[i].rule->name);
			return &process->rules[i];
		}
	return NULL;
}

static void put_link_bytes(struct exposition *out, const struct process *process)
{
	for (const struct process_rule *share = NULL; (share = next_link(out, process, share));)
		put(out, share->link.posted_bytes);
}

static void put_link_held(struct exposition *out, const struct process *process)
{
	for (const struct process_rule *share = NULL; (share = next_link(out, process, share));)
		put(out, share->link.held);
}

static void put_link_down(struct exposition *out, const struct process *process)
{
	for (const struct process_rule *share = NULL; (share = next_link(out, process, share));)
		put(out, link_is_down(share));
}

static void put_link_latency(struct exposition *out, const struct process *process)
{
	for (const struct process_rule *share = NULL; (share = next_link(out, process, share));) {
		series_sample(out, "_sum", NULL, as_seconds(share->link.achieved_ns).text);
		series_sample(out, "_count", NULL, as_plain(share->link.timed).text);
	}
}

static void put_objects(struct exposition *out, const struct process *process)
{
	for (size_t i = 0; i < process->object_count; i++) {
		const struct process_objects *objects = &process->objects[i];

		SERIES(out, process, "kind", objects->kind, CHANNEL_LABELS(objects->channel));
		put(out, less_or_zero(objects->opened, objects->closed));
	}
}

static void put_pending(struct exposition *out, const struct process *process)
{
	size_t count = 0;

	if (!process->is_tracked)
		return;
	for (size_t i = 0; i < process->pending_count; i++)
		count += !pending_is_idle(&process->pending[i]);
	SERIES(out, process, NULL);
	put(out, count);
}

static void put_oldest(struct exposition *out, const struct process *process)
{
	uint64_t age_ns = 0;

	if (!process->is_tracked)
		return;
	for (size_t i = 0; i < process->pending_count; i++)
		if (!pending_is_idle(&process->pending[i]))
			age_ns = MAX(age_ns, process->pending[i].age_ns);
	SERIES(out, process, NULL);
	series_sample(out, "", NULL, as_seconds(age_ns).text);
}

static void put_untracked(struct exposition *out, const struct process *process)
{
	if (!process->is_tracked)
		return;
	SERIES(out, process, NULL);
	put(out, process->untracked);
}

static void put_latencies(struct exposition *out, const struct process *process)
{
	for (size_t i = 0; i < process->latency_count; i++) {
		const struct process_latency *latency = &process->latencies[i];

		SERIES(out, process, "op", latency->op, CHANNEL_LABELS(latency->channel));
		put_times(out, &latency->times, times_estimate_total(&latency->times));
	}
}

static void start_peer(struct exposition *out, const struct process *process,
		       const struct process_peer *peer)
{
	const int32_t rank = remote_rank(&peer->remote);

	SERIES(out, process, CHANNEL_LABELS(peer->channel), "peer_address", peer->remote.address,
	       "peer_rank", rank < 0 ? NULL : as_plain((uint64_t)rank).text);
}

static void put_peer_calls(struct exposition *out, const struct process *process)
{
	for (size_t i = 0; i < process->peer_count; i++) {
		start_peer(out, process, &process->peers[i]);
		put(out, process->peers[i].calls);
	}
}

static void put_peer_bytes(struct exposition *out, const struct process *process)
{
	for (size_t i = 0; i < process->peer_count; i++) {
		start_peer(out, process, &process->peers[i]);
		put(out, process->peers[i].bytes);
	}
}

static void put_wall(struct exposition *out, const struct process *process)
{
	if (!process->profile.thread_count)
		return;
	SERIES(out, process, NULL);
	series_sample(out, "", NULL, as_seconds(process->profile.wall_ns).text);
}

static void put_waiting(struct exposition *out, const struct process *process)
{
	if (!process->profile.thread_count)
		return;
	SERIES(out, process, NULL);
	series_sample(out, "", NULL, as_seconds(process->profile.waiting_ns).text);
}

static void put_findings(struct exposition *out, const struct process *process)
{
	uint64_t count = 0;

	for (size_t i = 0; i < process->finding_count; i++) {
		const struct process_finding *finding = &process->findings[i];

		count += finding->count;
		if (i + 1 < process->finding_count && finding[1].check == finding->check)
			continue;
		SERIES(out, process, "check", finding->check);
		put(out, count);
		count = 0;
	}
}

static const struct {
	const char *name;
	const char *type;
	const char *help;
	void (*put)(struct exposition *out, const struct process *process);
} families[] = {
	{ "lfi_process_state", "gauge", "1 for the state that the process is in.", put_state },
	{ "lfi_calls_total", "counter", "Calls, by their outcome for the program.", put_calls },
	{ "lfi_injected_total", "counter", "Calls that lfi faulted.", put_injected },
	{ "lfi_findings_total", "counter", "Misuses of libfabric that a check found.",
	  put_findings },
	{ "lfi_call_size_bytes", "histogram", "Sizes of successful calls.", put_sizes },
	{ "lfi_rule_matched_total", "counter", "Calls that a rule matched.", put_matched },
	{ "lfi_rule_fired_total", "counter", "Calls that a rule acted on.", put_fired },
	{ "lfi_rule_delay_seconds", "histogram", "Delays that a rule achieved.", put_delays },
	{ "lfi_link_transmits_total", "counter", "Transmits, by what a link did with them.",
	  put_link_outcomes },
	{ "lfi_link_bytes_total", "counter", "Bytes that a link kept and posted.", put_link_bytes },
	{ "lfi_link_held_transmits", "gauge", "Transmits that a link holds.", put_link_held },
	{ "lfi_link_down", "gauge", "1 while a link is down and holds transmits.", put_link_down },
	{ "lfi_link_latency_seconds", "summary", "Latencies that a link achieved.",
	  put_link_latency },
	{ "lfi_open_objects", "gauge", "Objects opened and not closed.", put_objects },
	{ "lfi_pending_operations", "gauge",
	  "Operations posted and not completed, without multi-receive buffers.", put_pending },
	{ "lfi_pending_oldest_seconds", "gauge", "Age of the oldest of them.", put_oldest },
	{ "lfi_untracked_total", "counter", "Posts that found the table full.", put_untracked },
	{ "lfi_completion_seconds", "histogram", "Time from post to completion.", put_latencies },
	{ "lfi_peer_calls_total", "counter", "Successful calls towards a peer.", put_peer_calls },
	{ "lfi_peer_bytes_total", "counter", "Bytes of the calls towards a peer.", put_peer_bytes },
	{ "lfi_wall_seconds_total", "counter", "Time for which it was profiled.", put_wall },
	{ "lfi_waiting_seconds_total", "counter", "Waiting of the thread that waited most.",
	  put_waiting },
};

/* Such processes are neighbours in a finished job. */
static bool may_share_labels(const struct process *a, const struct process *b)
{
	return a->rank == b->rank && a->host == b->host && a->pid == b->pid;
}

bool report_prometheus(FILE *stream, const struct job *job, const struct report_options *options)
{
	struct exposition out = { .stream = stream, .out_of_memory = job->out_of_memory };

	(void)options;
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		family_start(&out, families[i].name, families[i].type, families[i].help);
		for (size_t j = 0; j < job->process_count; j++) {
			if (j && !may_share_labels(&job->processes[j - 1], &job->processes[j]))
				series_forget(&out);
			families[i].put(&out, &job->processes[j]);
		}
		series_forget(&out);
	}
	family_start(&out, "lfi_skipped_files", "gauge", "Result files that could not be read.");
	fprintf(stream, "%s %zu\n", out.family, job->skipped_count);
	return !out.out_of_memory;
}
