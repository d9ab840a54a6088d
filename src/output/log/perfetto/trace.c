#include "output/log/perfetto/trace.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "base/clock.h"
#include "output/emitter.h"
#include "results/reader/array.h"

static int compare_groups(const void *left, const void *right)
{
	const struct trace_group *a = left, *b = right;

	return COMPARE((uintptr_t)a->key, (uintptr_t)b->key);
}

struct trace_group *trace_find_group(struct trace *trace, const struct process *process)
{
	struct trace_group **found =
		tfind(&(struct trace_group){ .key = process }, &trace->group_tree, compare_groups);

	return found ? *found : NULL;
}

struct trace_group *trace_add_group(struct trace *trace, struct recording *recording)
{
	struct trace_group *group = malloc(sizeof(*group));

	if (group && ARRAY_APPEND(trace->groups, trace->group_count)) {
		*group = (struct trace_group){ .key = recording->process,
					       .recording = recording,
					       .pid = ++trace->track_count };
		trace->groups[trace->group_count - 1] = group;
		if (tsearch(group, &trace->group_tree, compare_groups))
			return group;
		trace->group_count--;
	}
	free(group);
	trace->out_of_memory = true;
	return NULL;
}

static int compare_threads(const void *left, const void *right)
{
	const struct trace_thread *a = left, *b = right;

	return COMPARE(a->tid, b->tid);
}

struct trace_thread *trace_thread(struct trace *trace, struct trace_group *group, int32_t tid)
{
	const struct trace_thread key = { .tid = tid, .first_track = trace->track_count + 1 };
	struct trace_thread **found = tfind(&key, &group->thread_tree, compare_threads), *thread;

	if (found)
		return *found;
	thread = malloc(sizeof(*thread));
	if (thread) {
		*thread = key;
		trace->track_count += TRACK_KIND_COUNT;
		if (tsearch(thread, &group->thread_tree, compare_threads))
			return thread;
	}
	free(thread);
	trace->out_of_memory = true;
	return NULL;
}

void trace_free(struct trace *trace)
{
	for (size_t i = 0; i < trace->group_count; i++)
		tdestroy(trace->groups[i]->thread_tree, free);
	tdestroy(trace->group_tree, free);
	free(trace->groups);
	free(trace);
}

struct trace_name trace_group_name(const struct trace_group *group)
{
	const struct process *process = group->key;
	struct trace_name name;
	char rank[32] = "";

	if (process->rank >= 0)
		snprintf(rank, sizeof(rank), "rank %" PRId32 ": ", process->rank);
	snprintf(name.text, sizeof(name.text), "%s%.96s, pid %" PRId32 " on %.96s", rank,
		 process->program, process->pid, process->host);
	return name;
}

static void name_group(struct trace *trace, struct trace_group *group)
{
	const int32_t rank = group->key->rank;

	if (group->is_named)
		return;
	fprintf(trace->stream,
		"%s\n{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %" PRIu32
		", \"args\": {\"name\": ",
		trace->has_events ? "," : TRACE_OPENING, group->pid);
	json_write_string(trace->stream, trace_group_name(group).text);
	fprintf(trace->stream,
		"}},\n{\"ph\": \"M\", \"name\": \"process_sort_index\", \"pid\": %" PRIu32
		", \"args\": {\"sort_index\": %" PRId32 "}}",
		group->pid, rank < 0 ? INT32_MAX : rank);
	group->is_named = trace->has_events = true;
}

/* A track that is pinned shows without its process. */
static struct trace_name track_name(const struct process *process, int32_t tid,
				    enum track_kind kind)
{
	struct trace_name name;
	char thread[32] = "";

	if (tid != process->pid)
		snprintf(thread, sizeof(thread), ", thread %" PRId32, tid);
	if (kind == TRACK_CALLS)
		snprintf(name.text, sizeof(name.text), "thread %" PRId32, tid);
	else
		snprintf(name.text, sizeof(name.text), "%.32s%s: %s", process_label(process).text,
			 thread, kind == TRACK_WAITS ? "waits" : "messages");
	return name;
}

uint32_t trace_track(struct trace *trace, struct trace_group *group, struct trace_thread *thread,
		     enum track_kind kind)
{
	name_group(trace, group);
	if (!thread->is_named[kind])
		fprintf(trace->stream,
			",\n{\"ph\": \"M\", \"name\": \"thread_name\", \"pid\": %" PRIu32
			", \"tid\": %" PRIu32 ", \"args\": {\"name\": \"%s\"}}",
			group->pid, thread->first_track + kind,
			track_name(group->key, thread->tid, kind).text);
	thread->is_named[kind] = true;
	return thread->first_track + kind;
}

static void write_microseconds(FILE *stream, const char *key, const char *sign, uint64_t ns)
{
	fprintf(stream, ", \"%s\": %s%" PRIu64 ".%03" PRIu64, key, sign, ns / NS_PER_US,
		ns % NS_PER_US);
}

void trace_begin(struct trace *trace, struct trace_group *group, const struct trace_event *event)
{
	FILE *stream = trace->stream;

	name_group(trace, group);
	fprintf(stream, ",\n{\"ph\": \"%c\", \"name\": ", event->phase);
	json_write_string(stream, event->name);
	if (event->category)
		fprintf(stream, ", \"cat\": \"%s\"", event->category);
	fprintf(stream, ", \"pid\": %" PRIu32, group->pid);
	if (event->tid)
		fprintf(stream, ", \"tid\": %" PRIu32, event->tid);
	if (event->time_ns < trace->origin_ns)
		write_microseconds(stream, "ts", "-", trace->origin_ns - event->time_ns);
	else
		write_microseconds(stream, "ts", "", event->time_ns - trace->origin_ns);
	if (event->phase == PHASE_SLICE)
		write_microseconds(stream, "dur", "", event->duration_ns);
	if (event->phase == PHASE_INSTANT)
		fputs(", \"s\": \"t\"", stream);
	group->slice_count += event->phase != PHASE_END && event->phase != PHASE_COUNTER;
}
