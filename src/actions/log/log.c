/* The `log` action. */
#include <rdma/fi_errno.h>

#include "actions/log/completions.h"
#include "actions/log/sink.h"
#include "base/clock.h"
#include "output/line.h"
#include "runtime/facts.h"

/* A program that only polls still shows signs of life: after this long, then ever more rarely. */
#define FIRST_PATIENCE_NS NS_PER_S

#define LOG_RUN_COUNT 16

/*
 * A thread's runs of -FI_EAGAIN that are not printed yet. There are several, since a retry loop
 * alternates between its post and its polls.
 */
struct log_runs {
	bool busy; /* exit() flushes other threads' runs */
	uint32_t count;
	uint64_t patience_ns;
	struct log_run {
		struct log_sink *sink;
		struct event event;
	} runs[LOG_RUN_COUNT];
};

static void log_flush(void *runs);

static struct thread_area runs_area = { .size = sizeof(struct log_runs), .flush = log_flush };

static uint64_t now_ns(void)
{
	return here.thread ? stopwatch_read(&here.thread->stopwatch) : clock_wall();
}

/* Inlined, its buffer would be on the stack more than once. */
static __attribute__((noinline)) void print(struct log_sink *sink, const struct event *event)
{
	const struct event_shape shape = event_shape_of(event->op);
	char buffer[LINE_MAX_BYTES];
	struct text line = TEXT_IN(buffer);

	line_format(&line, event, &shape, this_process.rank, this_process.pid);
	sink_write(sink, line.start, line.length, now_ns());
}

/* A write takes as many lines as are sure to fit, since writes are most of the cost. */
static __attribute__((noinline)) void
print_with_completions(struct log_sink *sink, const struct event *read, const struct call *call)
{
	struct event event = { .time_ns = now_ns(),
			       .result = completion_result(call),
			       .tid = read->tid,
			       .values[0] = read->values[0] };
	struct event_shape shape = event_shape_of(read->op);
	char buffer[2 * LINE_MAX_BYTES];
	struct text lines = TEXT_IN(buffer);

	line_format(&lines, read, &shape, this_process.rank, this_process.pid);
	shape = completion_shape();
	for (size_t i = 0; i < completion_count(call); i++) {
		if (lines.length > LINE_MAX_BYTES) {
			sink_write(sink, lines.start, lines.length, now_ns());
			lines.length = 0;
		}
		event.marks = completion_describe(call, i, &event.values[1], &event.values[5]);
		line_format(&lines, &event, &shape, this_process.rank, this_process.pid);
	}
	sink_write(sink, lines.start, lines.length, now_ns());
}

static bool claim(struct log_runs *runs)
{
	return !__atomic_test_and_set(&runs->busy, __ATOMIC_ACQUIRE);
}

static void unclaim(struct log_runs *runs)
{
	__atomic_clear(&runs->busy, __ATOMIC_RELEASE);
}

static void print_runs(struct log_runs *runs)
{
	for (uint32_t i = 0; i < runs->count; i++)
		print(runs->runs[i].sink, &runs->runs[i].event);
	runs->count = 0;
}

static void log_flush(void *runs)
{
	if (!claim(runs))
		return;
	print_runs(runs);
	unclaim(runs);
}

static struct log_run *find_run(struct log_runs *runs, const struct log_sink *sink,
				const struct event *event)
{
	const size_t bytes = op_infos[event->op].field_count * sizeof(event->values[0]);

	for (uint32_t i = 0; i < runs->count; i++) {
		struct log_run *run = &runs->runs[i];

		if (run->sink == sink && run->event.op == event->op &&
		    run->event.marks == event->marks &&
		    !memcmp(run->event.values, event->values, bytes))
			return run;
	}
	return NULL;
}

static void fold(struct log_runs *runs, struct log_sink *sink, const struct event *event)
{
	struct log_run *run;

	if (runs->count &&
	    event->time_ns - runs->runs[0].event.time_ns > FIRST_PATIENCE_NS + runs->patience_ns) {
		print_runs(runs);
		runs->patience_ns = 2 * runs->patience_ns + FIRST_PATIENCE_NS;
	}
	run = find_run(runs, sink, event);
	if (run) {
		run->event.repeats++;
		run->event.span_ns = ns_between(run->event.time_ns, now_ns());
		return;
	}
	if (runs->count == LOG_RUN_COUNT)
		print_runs(runs);
	runs->runs[runs->count++] = (struct log_run){ sink, *event };
}

/* False if the event is to be printed now. */
static bool put_off(struct log_runs *runs, struct log_sink *sink, const struct event *event)
{
	const bool is_retry = event->result == -FI_EAGAIN && !(event->marks & MARK_PLAIN_RESULT);

	if (!claim(runs))
		return false;
	if (is_retry) {
		fold(runs, sink, event);
	} else {
		print_runs(runs);
		runs->patience_ns = 0;
	}
	unclaim(runs);
	return is_retry;
}

static enum verdict log_before(struct live_rule *rule, struct call *call)
{
	(void)rule;
	call_note_start(call);
	return VERDICT_PASS;
}

static void log_after(struct live_rule *rule, struct call *call)
{
	struct log_sink *sink = sink_of(rule);
	struct event event = {
		.time_ns = call->started_ns,
		.result = call->result,
		.repeats = 1,
		.tid = call->thread->tid,
		.op = call->op,
		.marks = call_marks(call),
	};

	if (!sink || (call->logged_to & sink->bit))
		return;
	call->logged_to |= sink->bit;
	memcpy(event.values, call->values, sizeof(event.values));
	fields_resolve(call->op, event.values, call->result);
	if (put_off(thread_area_of(call->thread, &runs_area), sink, &event))
		return;
	if (completion_count(call))
		print_with_completions(sink, &event, call);
	else
		print(sink, &event);
}

static struct needs log_needs(const struct rule *rule)
{
	(void)rule;
	return (struct needs){ NEED_SHIMS, 0 };
}

static void log_start(void)
{
	thread_area_add(&runs_area);
	sinks_watch_forks();
}

const struct action log_action = {
	.name = "log",
	.options = " to ",
	.needs = log_needs,
	.start = log_start,
	.before = log_before,
	.after = log_after,
};
