/* The calls are written as they come, and all else at the end. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "output/log/perfetto/layers.h"
#include "output/log/writer.h"
#include "results/reader/array.h"

static bool add_recording(struct log_writer *writer, struct recording *recording)
{
	const uint64_t origin_ns = recording->process->opened_ns / NS_PER_S * NS_PER_S;
	struct trace *trace = writer->trace ?: calloc(1, sizeof(*trace));

	if (!trace)
		return false;
	writer->trace = trace;
	trace->stream = writer->stream;
	if (!trace->has_events && (!trace->group_count || origin_ns < trace->origin_ns))
		trace->origin_ns = origin_ns;
	return trace_add_group(trace, recording);
}

/* The runs of one loop overlap without nesting, which only asynchronous slices may do. */
static void write_run(struct trace *trace, struct trace_group *group,
		      const struct timeline_entry *entry, uint32_t tid)
{
	const struct event *event = &entry->event;

	trace->run_count++;
	for (int is_end = 0; is_end <= 1; is_end++) {
		trace_begin(trace, group,
			    &(struct trace_event){
				    is_end ? PHASE_END : PHASE_BEGIN, entry->shape->name, "retries",
				    tid, event->time_ns + (is_end ? event->span_ns : 0), 0 });
		fprintf(trace->stream, ", \"id\": %" PRIu64 ", \"args\": {\"times\": %" PRIu64 "}}",
			trace->run_count, event->repeats);
	}
}

static void write_call(struct trace *trace, struct trace_group *group, struct trace_thread *thread,
		       const struct timeline_entry *entry)
{
	const struct event *event = &entry->event;
	/* Only the first run of a loop can have its length here. */
	const bool is_outer_run = event->span_ns && event->time_ns >= thread->busy_until_ns;
	const uint64_t end_ns =
		event->time_ns + (is_outer_run ? event->span_ns : event->duration_ns);
	struct trace_event slice = { .phase = event->op == RECORD_COMPLETION ? PHASE_INSTANT
									     : PHASE_SLICE,
				     .name = entry->shape->name,
				     .tid = trace_track(trace, group, thread, TRACK_CALLS),
				     .time_ns = event->time_ns };

	/* A thread's clock may step back, and a viewer drops a slice that only half nests. */
	if (end_ns > thread->busy_until_ns) {
		slice.time_ns = MAX(slice.time_ns, thread->busy_until_ns);
		thread->busy_until_ns = end_ns;
	}
	slice.duration_ns = end_ns - slice.time_ns;
	trace_begin(trace, group, &slice);
	fputs(", \"args\": {", trace->stream);
	log_write_details(trace->stream, entry);
	fputs("}}", trace->stream);
	if (event->span_ns)
		write_run(trace, group, entry, slice.tid);
	else
		thread->progressed_ns = end_ns;
	group->last_ns = MAX(group->last_ns, MAX(end_ns, event->time_ns + event->span_ns));
}

static bool write_entry(struct log_writer *writer, const struct timeline_entry *entry)
{
	struct trace *trace = writer->trace;
	struct trace_group *group = trace ? trace_find_group(trace, entry->process) : NULL;
	struct trace_thread *thread = group ? trace_thread(trace, group, entry->event.tid) : NULL;

	if (!thread)
		return false;
	/* A process's first calls come before its file. */
	if (!trace->has_events)
		trace->origin_ns =
			MIN(trace->origin_ns, entry->event.time_ns / NS_PER_S * NS_PER_S);
	write_call(trace, group, thread, entry);
	return true;
}

static int compare_files(const void *left, const void *right)
{
	const struct process *a = (*(struct trace_group *const *)left)->key;
	const struct process *b = (*(struct trace_group *const *)right)->key;

	return COMPARE(a->device, b->device) ?: COMPARE(a->inode, b->inode);
}

static int compare_ranks(const void *left, const void *right)
{
	const struct trace_group *a = *(struct trace_group *const *)left;
	const struct trace_group *b = *(struct trace_group *const *)right;

	return COMPARE((uint32_t)a->key->rank, (uint32_t)b->key->rank) ?: COMPARE(a->pid, b->pid);
}

/* For each process of the job its group, if it has a ring. NULL if memory ran out. */
static struct trace_group **join_groups(struct trace *trace, const struct job *job)
{
	struct trace_group **groups = calloc(job->process_count + 1, sizeof(struct trace_group *));

	array_sort(trace->groups, trace->group_count, sizeof(struct trace_group *), compare_files);
	for (size_t i = 0; groups && trace->group_count && i < job->process_count; i++) {
		const struct trace_group *key = &(struct trace_group){ .key = &job->processes[i] };
		struct trace_group **found = bsearch(&key, trace->groups, trace->group_count,
						     sizeof(struct trace_group *), compare_files);

		if (found && (*found)->recording->ring_offset && !(*found)->process) {
			groups[i] = *found;
			groups[i]->process = &job->processes[i];
		}
	}
	array_sort(trace->groups, trace->group_count, sizeof(struct trace_group *), compare_ranks);
	return groups;
}

static void note_coverage(struct log_coverage *coverage, const struct trace_group *group)
{
	const struct recording *recording = group->recording;
	const struct process *process = group->process;

	/* One that has made no post has no thread to show for `profile`. */
	coverage->lacks_sites |= !recording->waits_offset ||
				 (!process->profile.thread_count && process->endpoint_count);
	coverage->lacks_tracking |= !process->is_tracked;
	coverage->lacks_records |= recording->ring.head > recording->ring.capacity;
}

static void draw_layers(struct trace *trace, struct trace_group *const *groups,
			struct messages *messages, struct log_coverage *coverage)
{
	const uint64_t now = clock_wall();

	for (size_t i = 0; i < messages->job->process_count && !ferror(trace->stream); i++) {
		if (!groups[i])
			continue;
		draw_waits(trace, groups[i], now);
		draw_operations(trace, groups[i], messages);
		note_coverage(coverage, groups[i]);
	}
	coverage->arrows = draw_arrows(trace, groups, messages);
	coverage->sends = messages->send_count;
	coverage->has_too_many_sends = messages->is_full;
	keep_ranks_in_order(trace);
}

static bool finish_trace(struct log_writer *writer, const struct job *job)
{
	struct trace *trace = writer->trace;
	struct trace_group **groups = trace ? join_groups(trace, job) : NULL;
	struct messages messages;
	bool is_whole = messages_start(&messages, job) && (groups || !trace);

	if (is_whole && trace) {
		draw_layers(trace, groups, &messages, &writer->coverage);
		is_whole = !trace->out_of_memory && !messages.out_of_memory;
	}
	fprintf(writer->stream, "%s\n], \"otherData\": {\"origin_ns\": \"%" PRIu64 "\"}}\n",
		trace && trace->has_events ? "" : TRACE_OPENING, trace ? trace->origin_ns : 0);
	messages_free(&messages);
	free(groups);
	if (trace)
		trace_free(trace);
	writer->trace = NULL;
	return is_whole;
}

const struct log_format log_perfetto = {
	.name = "perfetto",
	.add = add_recording,
	.write = write_entry,
	.finish = finish_trace,
};
