/* A track for each thread, on which the gaps are computing. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "output/log/perfetto/layers.h"
#include "results/reader/array.h"

/* Two records of one site that are this close are one wait. */
#define SEAM_NS (5 * NS_PER_US)
/* A thread that has polled this lately is taken to poll still, and to have lost its core. */
#define LATELY_NS (200 * NS_PER_MS)

struct wait_slice {
	uint64_t start_ns, end_ns;
	const struct call_site *site; /* NULL if it is not known */
	const char *op;		      /* NULL for a wait that was too short to get a site */
	bool is_unfinished;
};

struct wait_track {
	struct trace *trace;
	struct trace_group *group;
	struct trace_thread *thread;
	const struct process_thread *profiled; /* NULL without `profile` */
	struct wait_slice latest;	       /* not yet written, unless it is empty */
};

static void write_slice(const struct wait_track *track, const char *name, const char *category,
			uint64_t start_ns, uint64_t end_ns)
{
	trace_begin(track->trace, track->group,
		    &(struct trace_event){
			    PHASE_SLICE, name, category,
			    trace_track(track->trace, track->group, track->thread, TRACK_WAITS),
			    start_ns, end_ns - start_ns });
}

/* Nobody knows when a blocked process was killed, but a mark still shows where it was. */
static bool is_empty(const struct wait_slice *wait)
{
	return wait->end_ns + wait->is_unfinished <= wait->start_ns;
}

static void write_latest(const struct wait_track *track)
{
	const struct wait_slice *wait = &track->latest;
	char name[2048] = "short wait";

	if (is_empty(wait))
		return;
	if (wait->site)
		snprintf(name, sizeof(name), "%.400s in %.1600s", wait->site->api,
			 wait->site->place);
	else if (wait->op)
		snprintf(name, sizeof(name), "waiting in %.400s", wait->op);
	write_slice(track, name, "waiting", wait->start_ns, wait->end_ns);
	fputs(wait->is_unfinished ? ", \"args\": {\"unfinished\": true}}" : "}",
	      track->trace->stream);
}

/* Slices of one track must not overlap. */
static void add_slice(struct wait_track *track, struct wait_slice wait)
{
	struct wait_slice *latest = &track->latest;

	wait.end_ns = MIN(wait.end_ns, track->group->end_ns);
	wait.start_ns = MAX(wait.start_ns, latest->end_ns);
	if (is_empty(&wait))
		return;
	if (wait.start_ns - latest->end_ns <= SEAM_NS && wait.site && wait.site == latest->site)
		wait.start_ns = latest->start_ns;
	else
		write_latest(track);
	*latest = wait;
}

static struct wait_slice slice_of(const struct wait_track *track, const struct wait_record *record)
{
	const struct process_profile *profile = &track->group->process->profile;
	struct wait_slice wait = { .start_ns = record->start_ns, .end_ns = record->end_ns };

	if (record->stack && record->stack <= profile->stack_count)
		wait.site = profile->stack_sites[record->stack - 1];
	if (record->stack || !track->profiled)
		wait.op = recording_shape(track->group->recording, record->op)->name;
	return wait;
}

static bool is_still_polling(const struct wait_track *track, uint64_t polled_ns)
{
	const struct trace_group *group = track->group;

	if (group->process->state == PROCESS_EXITED || polled_ns + LATELY_NS < group->end_ns)
		return false;
	if (!track->profiled)
		return track->thread->progressed_ns <= polled_ns;
	return track->profiled->state.waiting_since_ns && !track->profiled->state.ended_ns &&
	       !(track->profiled->state.flags & THREAD_IS_BLOCKED);
}

/* `profile` keeps a blocking call only when that returns. */
static void add_blocked(struct wait_track *track)
{
	const struct process_thread *thread = track->profiled;
	const struct thread_chunk *state = &thread->state;

	if (state->flags & THREAD_IS_BLOCKED)
		add_slice(track,
			  (struct wait_slice){
				  state->called_ns, state->ended_ns ?: UINT64_MAX,
				  state->stack_ns >= state->progressed_ns ? thread->site : NULL,
				  thread->wait_op, true });
}

static void draw_thread(struct wait_track *track, const struct wait_record *waits, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct wait_slice wait = slice_of(track, &waits[i]);
		const bool is_last = i + 1 == count;

		wait.is_unfinished = is_last && (wait.end_ns == WAIT_IS_BLOCKED ||
						 is_still_polling(track, wait.end_ns));
		if (wait.is_unfinished)
			wait.end_ns = UINT64_MAX;
		add_slice(track, wait);
	}
	if (track->profiled)
		add_blocked(track);
	write_latest(track);
}

static const struct process_thread *find_profiled(const struct process *process, int32_t tid)
{
	for (size_t i = process->profile.thread_count; i > 0; i--) {
		if (process->profile.threads[i - 1].state.tid == tid)
			return &process->profile.threads[i - 1];
	}
	return NULL;
}

static uint64_t find_end(const struct trace_group *group, const struct wait_record *waits,
			 size_t count, uint64_t now)
{
	const struct process *process = group->process;
	const bool is_running = process->state == PROCESS_RUNNING;
	uint64_t last = MAX(MAX(group->last_ns, process->alive_ns), process->exited_ns);

	for (size_t i = 0; i < process->profile.thread_count; i++)
		last = MAX(last, process->profile.threads[i].state.called_ns);
	for (size_t i = 0; i < process->pending_count; i++)
		last = MAX(last, process->pending[i].posted_ns);
	/* Another host's clock may be ahead of this one's. */
	if (is_running && !process->elsewhere)
		return MAX(now, last);
	for (size_t i = 0; i < count; i++)
		last = MAX(last, MAX(waits[i].start_ns, waits[i].end_ns));
	return is_running ? MAX(now, last) : last;
}

static int compare_waits(const void *left, const void *right)
{
	const struct wait_record *a = left, *b = right;

	return COMPARE(a->tid, b->tid) ?: COMPARE(a->start_ns, b->start_ns);
}

/* A gap must not pass for computing where the records are gone. */
static void mark_lost(struct wait_track *track, uint64_t until_ns)
{
	const uint64_t from_ns = MAX(track->group->process->opened_ns, track->trace->origin_ns);

	if (until_ns <= from_ns)
		return;
	write_slice(track, "overwritten", "lost", from_ns, until_ns);
	fputc('}', track->trace->stream);
	track->latest.start_ns = track->latest.end_ns = until_ns;
}

static void draw_track(struct wait_track track, int32_t tid, const struct wait_record *waits,
		       size_t count, uint64_t lost_until_ns)
{
	track.thread = trace_thread(track.trace, track.group, tid);
	track.profiled = find_profiled(track.group->process, tid);
	if (!track.thread)
		return;
	if (count)
		mark_lost(&track, MIN(lost_until_ns, waits->start_ns));
	draw_thread(&track, waits, count);
}

static int compare_tids(const void *tid, const void *wait)
{
	return COMPARE(*(const int32_t *)tid, ((const struct wait_record *)wait)->tid);
}

void draw_waits(struct trace *trace, struct trace_group *group, uint64_t now)
{
	const struct wait_track track = { .trace = trace, .group = group };
	const struct process_profile *profile = &group->process->profile;
	struct wait_record *waits = NULL;
	uint64_t lost_until_ns = 0;
	size_t count = 0;
	bool is_cut = false;

	recording_read_waits(group->recording, &waits, &count, &is_cut);
	if (is_cut && count)
		lost_until_ns = MAX(waits->start_ns, waits->end_ns);
	group->end_ns = find_end(group, waits, count, now);
	array_sort(waits, count, sizeof(*waits), compare_waits);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && waits[end].tid == waits[first].tid)
			end++;
		draw_track(track, waits[first].tid, waits + first, end - first, lost_until_ns);
	}
	for (size_t i = 0; i < profile->thread_count; i++) {
		const int32_t tid = profile->threads[i].state.tid;

		if (find_profiled(group->process, tid) == &profile->threads[i] &&
		    !(count && bsearch(&tid, waits, count, sizeof(*waits), compare_tids)))
			draw_track(track, tid, NULL, 0, 0);
	}
	free(waits);
}
