/*
 * The Trace Event format. Its pids and tids are numbered afresh, as those of different hosts may be
 * equal. Its times are microseconds that viewers read as doubles, so they count from a recent
 * origin, which leaves room for nanoseconds.
 */
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "base/clock.h"
#include "output/emitter.h"
#include "output/log/writer.h"
#include "results/reader/array.h"

#define OPENING "{\"displayTimeUnit\": \"ns\", \"traceEvents\": ["
#define WHOLE_PROCESS INT64_MIN

struct track {
	const struct process *process;
	int64_t tid; /* or WHOLE_PROCESS */
	uint32_t number;
};

static int compare_tracks(const void *left, const void *right)
{
	const struct track *a = left, *b = right;

	return a->process != b->process ? COMPARE((uintptr_t)a->process, (uintptr_t)b->process)
					: COMPARE(a->tid, b->tid);
}

/* The track's number, or 0 if memory ran out. */
static uint32_t find_track(struct log_writer *writer, const struct process *process, int64_t tid,
			   bool *is_new)
{
	const struct track key = { process, tid, writer->track_count + 1 };
	struct track **found = tfind(&key, &writer->track_tree, compare_tracks), *track;

	*is_new = !found;
	if (found)
		return (*found)->number;
	track = malloc(sizeof(*track));
	if (!track)
		return 0;
	*track = key;
	if (tsearch(track, &writer->track_tree, compare_tracks))
		return ++writer->track_count;
	free(track);
	return 0;
}

static void name_process(FILE *stream, const struct process *process, uint32_t pid)
{
	char name[256], rank[32] = "";

	if (process->rank >= 0)
		snprintf(rank, sizeof(rank), "rank %" PRId32 ": ", process->rank);
	snprintf(name, sizeof(name), "%s%.96s, pid %" PRId32 " on %.96s", rank, process->program,
		 process->pid, process->host);
	fprintf(stream,
		"%s\n{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %" PRIu32
		", \"args\": {\"name\": ",
		pid == 1 ? OPENING : ",", pid);
	json_write_string(stream, name);
	fprintf(stream,
		"}},\n{\"ph\": \"M\", \"name\": \"process_sort_index\", \"pid\": %" PRIu32
		", \"args\": {\"sort_index\": %" PRId32 "}}",
		pid, process->rank < 0 ? INT32_MAX : process->rank);
}

static void write_microseconds(FILE *stream, const char *key, const char *sign, uint64_t ns)
{
	fprintf(stream, ", \"%s\": %s%" PRIu64 ".%03" PRIu64, key, sign, ns / NS_PER_US,
		ns % NS_PER_US);
}

/* Leaves the event's object open. */
static void begin_event(const struct log_writer *writer, const char *phase, const char *name,
			uint32_t pid, uint32_t tid, uint64_t time_ns)
{
	FILE *stream = writer->stream;

	fprintf(stream, ",\n{\"ph\": \"%s\", \"name\": ", phase);
	json_write_string(stream, name);
	fprintf(stream, ", \"pid\": %" PRIu32 ", \"tid\": %" PRIu32, pid, tid);
	if (time_ns < writer->origin_ns)
		write_microseconds(stream, "ts", "-", writer->origin_ns - time_ns);
	else
		write_microseconds(stream, "ts", "", time_ns - writer->origin_ns);
}

static void write_event(const struct log_writer *writer, const struct timeline_entry *entry,
			uint32_t pid, uint32_t tid)
{
	const struct event *event = &entry->event;
	const bool is_instant = event->op == RECORD_COMPLETION;
	FILE *stream = writer->stream;

	begin_event(writer, is_instant ? "i" : "X", entry->shape->name, pid, tid, event->time_ns);
	if (is_instant)
		fputs(", \"s\": \"t\"", stream);
	else
		write_microseconds(stream, "dur", "", event->duration_ns);
	fputs(", \"args\": {", stream);
	log_write_details(stream, entry);
	fputs("}}", stream);
}

/* The runs of one loop overlap without nesting, which only asynchronous slices may do. */
static void write_run(struct log_writer *writer, const struct timeline_entry *entry, uint32_t pid,
		      uint32_t tid)
{
	const struct event *event = &entry->event;

	writer->run_count++;
	for (int is_end = 0; is_end <= 1; is_end++) {
		begin_event(writer, is_end ? "e" : "b", entry->shape->name, pid, tid,
			    event->time_ns + (is_end ? event->span_ns : 0));
		fprintf(writer->stream,
			", \"cat\": \"retries\", \"id\": %" PRIu64
			", \"args\": {\"times\": %" PRIu64 "}}",
			writer->run_count, event->repeats);
	}
}

static bool write_perfetto(struct log_writer *writer, const struct timeline_entry *entry)
{
	uint32_t pid, tid;
	bool is_new;

	if (!writer->track_count)
		writer->origin_ns = entry->event.time_ns / NS_PER_S * NS_PER_S;
	pid = find_track(writer, entry->process, WHOLE_PROCESS, &is_new);
	if (!pid)
		return false;
	if (is_new)
		name_process(writer->stream, entry->process, pid);
	tid = find_track(writer, entry->process, entry->event.tid, &is_new);
	if (!tid)
		return false;
	if (is_new)
		fprintf(writer->stream,
			",\n{\"ph\": \"M\", \"name\": \"thread_name\", \"pid\": %" PRIu32
			", \"tid\": %" PRIu32 ", \"args\": {\"name\": \"thread %" PRId32 "\"}}",
			pid, tid, entry->event.tid);
	write_event(writer, entry, pid, tid);
	if (entry->event.span_ns)
		write_run(writer, entry, pid, tid);
	return true;
}

static void finish_perfetto(struct log_writer *writer)
{
	fprintf(writer->stream, "%s\n], \"otherData\": {\"origin_ns\": \"%" PRIu64 "\"}}\n",
		writer->track_count ? "" : OPENING, writer->origin_ns);
	tdestroy(writer->track_tree, free);
	writer->track_tree = NULL;
}

const struct log_format log_perfetto = {
	.name = "perfetto",
	.write = write_perfetto,
	.finish = finish_perfetto,
};
