/*
 * The Trace Event format. Its pids and tids are numbered afresh, as those of different hosts may be
 * equal. Its times are microseconds that viewers read as doubles, so they count from a recent
 * origin, which leaves room for nanoseconds.
 */
#ifndef LFI_OUTPUT_LOG_PERFETTO_TRACE_H
#define LFI_OUTPUT_LOG_PERFETTO_TRACE_H

#include <stdio.h>

#include "output/text/who.h"
#include "results/reader/recording.h"

#define TRACE_OPENING "{\"displayTimeUnit\": \"ns\", \"traceEvents\": ["

/* The tracks of one process. */
struct trace_group {
	const struct process *key; /* the recording's */
	struct recording *recording;
	const struct process *process; /* the same, in the finished job; NULL until there is one */
	uint32_t pid;
	bool is_named;
	uint64_t slice_count;
	uint64_t last_ns; /* the end of its calls; 0 if it has none */
	uint64_t end_ns;  /* now, its exit, or when it was last seen */
	void *thread_tree;
};

enum track_kind {
	TRACK_WAITS,
	TRACK_CALLS,
	TRACK_MESSAGES,
	TRACK_KIND_COUNT
};

struct trace_thread {
	int32_t tid;
	uint32_t first_track;
	bool is_named[TRACK_KIND_COUNT];
	uint64_t busy_until_ns; /* the end of its latest call */
	uint64_t progressed_ns; /* and of the latest that was not repeated */
};

struct trace {
	FILE *stream;
	uint64_t origin_ns;
	bool has_events;
	bool out_of_memory;
	uint32_t track_count;
	uint64_t run_count;
	void *group_tree;
	struct trace_group **groups;
	size_t group_count;
};

enum trace_phase {
	PHASE_SLICE = 'X',
	PHASE_INSTANT = 'i',
	PHASE_COUNTER = 'C',
	/* These are asynchronous. */
	PHASE_BEGIN = 'b',
	PHASE_END = 'e',
	PHASE_MARK = 'n',
};

struct trace_event {
	enum trace_phase phase;
	const char *name;
	const char *category; /* NULL for a call or a completion */
	uint32_t tid;	      /* 0 for the whole process */
	uint64_t time_ns;
	uint64_t duration_ns; /* with PHASE_SLICE */
};

struct trace_name {
	char text[256];
};

/* These two return NULL if memory ran out. */
struct trace_group *trace_add_group(struct trace *trace, struct recording *recording);
struct trace_thread *trace_thread(struct trace *trace, struct trace_group *group, int32_t tid);
/* @process is that of a recording which was added. */
struct trace_group *trace_find_group(struct trace *trace, const struct process *process);
void trace_free(struct trace *trace);

struct trace_name trace_group_name(const struct trace_group *group);

/* The tid of a track, which gets its name here. */
uint32_t trace_track(struct trace *trace, struct trace_group *group, struct trace_thread *thread,
		     enum track_kind kind);

/* Leaves the event's object open. */
void trace_begin(struct trace *trace, struct trace_group *group, const struct trace_event *event);

#endif
