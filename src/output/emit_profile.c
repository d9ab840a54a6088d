#include "output/emit_profile.h"

static void emit_awaited(struct emitter *out, const struct awaited_peer *awaited)
{
	const struct remote *remote = &awaited->remote;

	out->open(out, NULL, CONTAINER_MAP);
	emit_number_or_null(out, "peer", remote->fi_addr != NO_FI_ADDR, remote->fi_addr);
	emit_number_or_null(out, "peer_rank", remote_rank(remote) >= 0,
			    (uint64_t)remote_rank(remote));
	emit_string_or_null(out, "peer_address", remote->address);
	out->number(out, "waiting_ns", awaited->waiting_ns);
	out->close(out, CONTAINER_MAP);
}

void emit_caller(struct emitter *out, const struct call_site *site)
{
	emit_string_or_null(out, "function", site->function);
	emit_string_or_null(out, "source", site->source);
	emit_string_or_null(out, "object", *site->object ? site->object : NULL);
	out->string(out, "place", site->place);
}

static void emit_site(struct emitter *out, const struct process_profile *profile,
		      const struct process_site *sum)
{
	out->open(out, NULL, CONTAINER_MAP);
	out->string(out, "api", sum->site->api);
	emit_caller(out, sum->site);
	emit_number_or_null(out, "waiting_ns", profile->thread_count, sum->waiting_ns);
	emit_number_or_null(out, "calls", profile->has_site_counts, sum->calls);
	emit_number_or_null(out, "bytes", profile->has_site_counts, sum->bytes);
	out->open(out, "awaited", CONTAINER_LIST);
	for (size_t i = 0; i < sum->awaited_count; i++)
		emit_awaited(out, &sum->awaited[i]);
	out->close(out, CONTAINER_LIST);
	out->close(out, CONTAINER_MAP);
}

static void emit_thread(struct emitter *out, const struct process_thread *thread)
{
	out->open(out, NULL, CONTAINER_MAP);
	out->number(out, "tid", (uint32_t)thread->state.tid);
	out->number(out, "wall_ns", thread->wall_ns);
	out->number(out, "waiting_ns", thread->waiting_ns);
	out->close(out, CONTAINER_MAP);
}

static void emit_series(struct emitter *out, const char *key, const struct process_profile *profile,
			size_t member)
{
	out->open(out, key, CONTAINER_LIST);
	for (size_t i = 0; i < profile->bucket_count; i++)
		out->number(out, NULL,
			    *(const uint64_t *)((const char *)&profile->timeline[i] + member));
	out->close(out, CONTAINER_LIST);
}

static void emit_timeline(struct emitter *out, const struct process *process)
{
	const struct process_profile *profile = &process->profile;

	if (!profile->bucket_count) {
		out->null(out, "timeline");
		return;
	}
	out->open(out, "timeline", CONTAINER_MAP);
	out->number(out, "start_ns", process->opened_ns);
	out->number(out, "bucket_ns", profile->bucket_ns);
	emit_series(out, "waiting_ns", profile, offsetof(struct timeline_bucket, waiting_ns));
	emit_series(out, "messages", profile, offsetof(struct timeline_bucket, messages));
	emit_series(out, "bytes", profile, offsetof(struct timeline_bucket, bytes));
	out->close(out, CONTAINER_MAP);
}

void emit_profile(struct emitter *out, const struct process *process)
{
	const struct process_profile *profile = &process->profile;

	emit_number_or_null(out, "wall_ns", profile->thread_count, profile->wall_ns);
	emit_number_or_null(out, "waiting_ns", profile->thread_count, profile->waiting_ns);
	out->open(out, "sites", CONTAINER_LIST);
	for (size_t i = 0; i < profile->site_count; i++)
		emit_site(out, profile, &profile->sites[i]);
	out->close(out, CONTAINER_LIST);
	out->open(out, "threads", CONTAINER_LIST);
	for (size_t i = 0; i < profile->thread_count; i++)
		emit_thread(out, &profile->threads[i]);
	out->close(out, CONTAINER_LIST);
	emit_timeline(out, process);
}
