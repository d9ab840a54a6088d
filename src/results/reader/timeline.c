/*
 * A ring is in the order in which calls ended, and a call that blocked may have started any number
 * of records earlier. So rings are cut into runs, and a first pass notes each run's earliest time.
 * A heap orders the runs, and one is in memory, sorted, only from its first entry to its last.
 */
#include "results/reader/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "results/reader/array.h"

/* A running process would overwrite its runs before their turn, so they are kept, up to this. */
#define MAX_KEPT_BYTES ((size_t)96 << 20)
/* How often a follower comes back for an unfinished record, whose thread may be stopped. */
#define MAX_WAITS 10

struct numbered_event {
	struct event event;
	size_t number; /* keeps equal times in the ring's order */
};

struct timeline_run {
	uint64_t time_ns; /* of its next entry */
	uint64_t order;
	struct recording *recording;
	uint64_t first;
	struct numbered_event *events; /* NULL until it is loaded */
	uint32_t record_count;
	uint32_t event_count;
	uint32_t taken;
};

static bool is_earlier(const struct timeline_run *a, const struct timeline_run *b)
{
	return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->order < b->order;
}

static bool push(struct timeline *timeline, const struct timeline_run *run)
{
	size_t place = timeline->run_count;

	if (!ARRAY_APPEND(timeline->heap, timeline->run_count))
		return false;
	for (; place && is_earlier(run, &timeline->heap[(place - 1) / 2]); place = (place - 1) / 2)
		timeline->heap[place] = timeline->heap[(place - 1) / 2];
	timeline->heap[place] = *run;
	return true;
}

static void replace_top(struct timeline *timeline, struct timeline_run run)
{
	struct timeline_run *heap = timeline->heap;
	size_t place = 0;

	for (size_t child = 1; child < timeline->run_count; child = 2 * place + 1) {
		child += child + 1 < timeline->run_count &&
			 is_earlier(&heap[child + 1], &heap[child]);
		if (!is_earlier(&heap[child], &run))
			break;
		heap[place] = heap[child];
		place = child;
	}
	heap[place] = run;
}

static void drop_top(struct timeline *timeline)
{
	timeline->loaded_bytes -= timeline->heap->event_count * sizeof(struct numbered_event);
	free(timeline->heap->events);
	timeline->heap->events = NULL;
	if (--timeline->run_count)
		replace_top(timeline, timeline->heap[timeline->run_count]);
}

static struct event call_of(const struct record *record)
{
	struct event event = {
		.time_ns = record->time_ns,
		.duration_ns = record->duration_ns,
		.result = record->result,
		.repeats = record->repeats,
		.span_ns = record->span_ns,
		.tid = record->tid,
		.op = record->op,
		.marks = record->marks & ~MARK_HAS_COMPLETION,
	};

	memcpy(event.values, record->values, sizeof(event.values));
	return event;
}

/* It happened when the read returned. */
static struct event completion_of(const struct record *record)
{
	const uint64_t end = record->time_ns + record->duration_ns;
	struct event event = {
		.time_ns = end < record->time_ns ? UINT64_MAX : end,
		.repeats = 1,
		.tid = record->tid,
		.op = RECORD_COMPLETION,
		.marks = record->marks & MARK_HAS_DATA,
		.values = { [0] = record->values[0], [5] = record->values[RECORD_DATA_AT] },
	};

	memcpy(&event.values[1], &record->values[RECORD_COMPLETION_AT],
	       (RECORD_VALUES - RECORD_COMPLETION_AT) * sizeof(event.values[0]));
	return event;
}

static int compare_events(const void *left, const void *right)
{
	const struct numbered_event *a = left, *b = right;

	return a->event.time_ns != b->event.time_ns ? COMPARE(a->event.time_ns, b->event.time_ns)
						    : COMPARE(a->number, b->number);
}

/* False if the run has no entry. */
static bool load(struct timeline *timeline, struct timeline_run *run,
		 const struct record_block *block)
{
	struct numbered_event events[2 * RECORDING_BLOCK];
	uint32_t count = 0;

	for (size_t i = 0; i < run->record_count; i++) {
		const struct record *record = &block->records[i];

		if (block->states[i] != RECORD_WHOLE)
			continue;
		events[count++] = (struct numbered_event){ call_of(record), 2 * i };
		if (record->marks & MARK_HAS_COMPLETION)
			events[count++] =
				(struct numbered_event){ completion_of(record), 2 * i + 1 };
	}
	if (!count)
		return false;
	qsort(events, count, sizeof(events[0]), compare_events);
	run->events = malloc(count * sizeof(events[0]));
	if (!run->events) {
		timeline->out_of_memory = true;
		return false;
	}
	memcpy(run->events, events, count * sizeof(events[0]));
	run->event_count = count;
	run->time_ns = events[0].event.time_ns;
	timeline->loaded_bytes += count * sizeof(events[0]);
	return true;
}

static void count_records(const struct timeline_run *run, const struct record_block *block)
{
	uint64_t *const counts[] = {
		[RECORD_WHOLE] = &run->recording->progress.whole,
		[RECORD_OVERWRITTEN] = &run->recording->progress.overwritten,
		[RECORD_UNFINISHED] = &run->recording->progress.unfinished,
	};

	for (size_t i = 0; i < run->record_count; i++)
		++*counts[block->states[i]];
}

/* Cuts the run before a record that is worth waiting for. */
static bool must_wait(struct timeline_run *run, const struct record_block *block)
{
	for (uint32_t i = 0; i < run->record_count; i++) {
		if (block->states[i] != RECORD_UNFINISHED)
			run->recording->progress.waits = 0;
		else if (run->recording->progress.waits++ < MAX_WAITS)
			run->record_count = i;
		if (run->record_count == i)
			return true;
	}
	return false;
}

static void add_run(struct timeline *timeline, struct timeline_run *run,
		    const struct record_block *block)
{
	if (run->recording->process->state == PROCESS_RUNNING &&
	    timeline->loaded_bytes < MAX_KEPT_BYTES) {
		count_records(run, block);
		if (!load(timeline, run, block))
			return;
	} else {
		run->time_ns = UINT64_MAX;
		for (size_t i = 0; i < run->record_count; i++)
			if (block->states[i] == RECORD_WHOLE &&
			    block->records[i].time_ns < run->time_ns)
				run->time_ns = block->records[i].time_ns;
	}
	if (!push(timeline, run)) {
		timeline->out_of_memory = true;
		free(run->events);
	}
}

void timeline_add(struct timeline *timeline, struct recording *recording)
{
	struct record_block block;
	uint64_t oldest;
	bool waits = false;

	if (!recording_refresh(recording))
		return;
	oldest = less_or_zero(recording->ring.head, recording->ring.capacity);
	if (recording->progress.next < oldest) {
		recording->progress.overwritten += oldest - recording->progress.next;
		recording->progress.next = oldest;
	}
	while (!waits && recording->progress.next < recording->ring.head) {
		const uint64_t left = recording->ring.head - recording->progress.next;
		struct timeline_run run = {
			.order = timeline->runs_made++,
			.recording = recording,
			.first = recording->progress.next,
			.record_count = left < RECORDING_BLOCK ? (uint32_t)left : RECORDING_BLOCK,
		};

		if (!recording_read(recording, run.first, run.record_count, &block))
			return;
		waits = timeline->follows && recording->process->state == PROCESS_RUNNING &&
			must_wait(&run, &block);
		recording->progress.next += run.record_count;
		add_run(timeline, &run, &block);
	}
}

static void load_top(struct timeline *timeline)
{
	struct timeline_run run = *timeline->heap;
	struct record_block block;

	if (recording_read(run.recording, run.first, run.record_count, &block)) {
		count_records(&run, &block);
		if (load(timeline, &run, &block)) {
			replace_top(timeline, run);
			return;
		}
	}
	drop_top(timeline);
}

bool timeline_next(struct timeline *timeline, struct timeline_entry *entry)
{
	struct timeline_run *run = timeline->heap;

	while (timeline->run_count && !run->events)
		load_top(timeline);
	if (!timeline->run_count)
		return false;
	entry->process = run->recording->process;
	entry->number = run->first + run->events[run->taken].number / 2;
	entry->event = run->events[run->taken++].event;
	entry->shape = recording_shape(run->recording, entry->event.op);
	if (run->taken == run->event_count) {
		drop_top(timeline);
	} else {
		run->time_ns = run->events[run->taken].event.time_ns;
		replace_top(timeline, *run);
	}
	return true;
}

void timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->run_count; i++)
		free(timeline->heap[i].events);
	free(timeline->heap);
	*timeline = (struct timeline){ 0 };
}
