/* The `record` action: calls go to a ring in the result file. */
#include <inttypes.h>
#include <rdma/fi_errno.h>
#include <string.h>
#include <sys/param.h>

#include "actions/action.h"
#include "actions/log/completions.h"
#include "actions/record/endpoints.h"
#include "actions/record/polls.h"
#include "actions/shapes.h"
#include "results/layout_record.h"
#include "results/store.h"
#include "results/writer.h"
#include "runtime/facts.h"

_Static_assert(RECORD_VALUES == OP_MAX_FIELDS, "a record holds every field");

/* One that took most of what is left would leave the program a full disk. */
#define LARGEST_SHRUNK_RING ((uint64_t)1024 * 1024)
#define SMALLEST_SHRUNK_RING ((uint64_t)64 * 1024)

#define RECORD_RUN_COUNT 8

/* A thread's latest records, if they are of calls that a program repeats while it waits. */
struct record_runs {
	int32_t tid; /* the next thread that gets this state starts its own */
	uint32_t count;
	struct record_run {
		struct record *record;
		uint64_t stamp;
	} runs[RECORD_RUN_COUNT];
	struct poll_run polls; /* it has calls whenever there are runs */
};

static struct thread_area runs_area = { .size = sizeof(struct record_runs) };
/* Without a ring the records go here, which spares each call a test. */
static struct {
	struct ring_chunk fixed;
	struct record only;
} nowhere;
static struct ring_chunk *ring = &nowhere.fixed;
static uint64_t capacity = 1;

static const char *reserve_both(uint64_t bytes)
{
	return store_reserve(bytes + bytes / WAIT_RING_SHARE);
}

/* Returns the size for which the file now has room, or 0. */
static uint64_t reserve_ring(uint64_t asked)
{
	static bool said;
	const char *why = reserve_both(asked);
	uint64_t bytes = MIN(asked / 4, LARGEST_SHRUNK_RING);

	if (!why)
		return asked;
	/* lfi has said why there is no file, but may yet make one. */
	if (!store_path()) {
		writer_warn("there was no file for the ring at first, so nothing is recorded");
		return 0;
	}
	for (; bytes >= SMALLEST_SHRUNK_RING; bytes /= 4) {
		if (reserve_both(bytes))
			continue;
		complain_once(&said,
			      "no room for a ring of %" PRIu64 " KiB: %s; it has %" PRIu64
			      " KiB instead",
			      asked / 1024, why, bytes / 1024);
		return bytes;
	}
	complain_once(&said,
		      "no room for a ring of %" PRIu64
		      " KiB: %s; calls are counted, but nothing is recorded",
		      asked / 1024, why);
	return 0;
}

static void record_publish(void)
{
	struct ring_chunk fixed = { .record_size = sizeof(struct record) }, *added = NULL;
	uint64_t bytes;

	shapes_publish();
	fixed.capacity = (uint32_t)(reserve_ring(this_process.ring_bytes) / sizeof(struct record));
	bytes = fixed.capacity * sizeof(struct record);
	if (bytes)
		added = writer_append(CHUNK_RING, &fixed, sizeof(fixed), NULL, bytes);
	ring = added ?: &nowhere.fixed;
	capacity = added ? fixed.capacity : 1;
	waits_publish(added ? bytes / WAIT_RING_SHARE : 0);
	endpoints_publish();
}

/* The ring is shared by threads, and readers tell a whole record by its stamp. */
__attribute__((no_sanitize("thread"))) static struct record_run append(const struct record *record)
{
	const uint64_t number = RELAXED_ADD(&ring->head, 1);
	struct record *place = (struct record *)(ring + 1) + number % capacity;
	const uint64_t stamp = record_stamp(record, number);

	memcpy(&place->repeats, &record->repeats, sizeof(*record) - sizeof(record->stamp));
	RELEASE(&place->stamp, stamp);
	return (struct record_run){ place, stamp };
}

__attribute__((no_sanitize("thread"))) static bool repeat(const struct record_run *run,
							  const struct record *record)
{
	struct record *earlier = run->record;

	if (earlier->stamp != run->stamp || earlier->op != record->op ||
	    earlier->result != record->result || earlier->marks != record->marks)
		return false;
	for (size_t i = 0; i < RECORD_VALUES; i++) {
		if (earlier->values[i] != record->values[i])
			return false;
	}
	earlier->span_ns = ns_between(earlier->time_ns, record->time_ns + record->duration_ns);
	earlier->repeats++;
	return true;
}

static void fold(struct record_runs *runs, const struct record *record)
{
	if (runs->tid != record->tid) {
		runs->tid = record->tid;
		runs->count = 0;
	}
	for (uint32_t i = 0; i < runs->count && i < RECORD_RUN_COUNT; i++) {
		if (repeat(&runs->runs[i], record))
			return;
	}
	runs->runs[runs->count++ % RECORD_RUN_COUNT] = append(record);
}

static bool is_empty_poll(const struct call *call)
{
	const bool polls = (op_infos[call->op].traits & OP_CQ_READ) || call->op == OP_cq_readerr ||
			   call->op == OP_eq_read || call->op == OP_eq_sread;

	return polls && (call->result == -FI_EAGAIN || !call->result) &&
	       !(call->marks & MARK_INJECTED);
}

/* A probe that finds nothing is three calls: the peek, -FI_EAVAIL, and FI_ENOMSG from the queue. */
static bool is_part_of_probe(const struct call *call)
{
	if (call->op == OP_cq_readerr)
		return completion_result(call) == -FI_ENOMSG;
	return call->result == -FI_EAVAIL || (call_field(call, FIELD_post_flags) & FI_PEEK);
}

static bool is_waiting(const struct call *call)
{
	return is_part_of_probe(call) || call->result == -FI_EAGAIN ||
	       call->result == -FI_ETIMEDOUT || (op_infos[call->op].traits & OP_INFALLIBLE) ||
	       call->op == OP_setup_trywait || call->op == OP_setup_poll;
}

static void append_completion(const struct record *read, const struct call *call, size_t index)
{
	struct record record = {
		.repeats = 1,
		.time_ns = read->time_ns + read->duration_ns,
		.result = completion_result(call),
		.tid = read->tid,
		.op = RECORD_COMPLETION,
		.values[0] = read->values[0],
	};

	record.marks = completion_describe(call, index, &record.values[1], &record.values[5]);
	append(&record);
}

static ALWAYS_INLINE void describe_call(struct record *record, const struct call *call)
{
	struct thread *thread = call->thread;

	record->repeats = 1;
	record->span_ns = 0;
	record->time_ns = call->started_ns;
	record->duration_ns = ns_between(call->started_ns, stopwatch_read(&thread->stopwatch));
	record->result = call->result;
	record->tid = thread->tid;
	record->op = call->op;
	record->marks = call->marks;
	memcpy(record->values, call->values, sizeof(record->values));
}

static __attribute__((noinline)) void record_any(const struct call *call, struct record_runs *runs)
{
	const bool is_empty = is_empty_poll(call);
	struct record record;

	polls_note(&runs->polls, call, is_empty || is_waiting(call));
	if (is_empty)
		return;
	if (op_infos[call->op].traits & (OP_POST | OP_COLLECTIVE))
		endpoints_note(call->object);
	describe_call(&record, call);
	record.marks = call_marks(call);
	fields_resolve(call->op, record.values, call->result);
	if (is_waiting(call)) {
		fold(runs, &record);
		return;
	}
	runs->count = 0;
	append(&record);
	if (completion_count(call))
		append_completion(&record, call, 0);
}

static void record_before_blocking(struct call *call)
{
	struct record_runs *runs = thread_area_of(call->thread, &runs_area);

	polls_note_blocking(&runs->polls, call);
}

static ALWAYS_INLINE void append_post(const struct call *call)
{
	struct record record;

	describe_call(&record, call);
	append(&record);
}

static ALWAYS_INLINE void append_read(const struct call *call)
{
	struct record record;

	describe_call(&record, call);
	record.marks |= MARK_HAS_COMPLETION |
			completion_describe(call, 0, &record.values[RECORD_COMPLETION_AT],
					    &record.values[RECORD_DATA_AT]);
	append(&record);
	for (int64_t i = 1; i < call->result; i++)
		append_completion(&record, call, (size_t)i);
}

/* For a post or a read that ends a wait, and for an endpoint's first post. */
static __attribute__((noinline)) void record_gain(const struct call *call, struct record_runs *runs)
{
	if (op_infos[call->op].traits & OP_POST) {
		endpoints_note(call->object);
		append_post(call);
	} else {
		append_read(call);
	}
	polls_note(&runs->polls, call, false);
	runs->count = 0;
}

/* Unlike a look at its traits, this lets the compiler drop what only an error entry needs. */
static ALWAYS_INLINE bool is_read(enum op op)
{
	return op == OP_cq_read || op == OP_cq_readfrom || op == OP_cq_sread ||
	       op == OP_cq_sreadfrom;
}

static void record_observe(struct call *call)
{
	struct record_runs *runs = thread_area_of(call->thread, &runs_area);
	const uint32_t traits = op_infos[call->op].traits;

	if ((traits & OP_POST) && !call->result && !(call->hot.post_flags & FI_PEEK)) {
		if (unlikely(runs->polls.calls || !endpoints_has(call->object)))
			record_gain(call, runs);
		else
			append_post(call);
	} else if (is_read(call->op) && completion_count(call)) {
		if (unlikely(runs->polls.calls))
			record_gain(call, runs);
		else
			append_read(call);
	} else {
		record_any(call, runs);
	}
}

static struct needs record_needs(const struct rule *rule)
{
	(void)rule;
	return (struct needs){ NEED_SHIMS | NEED_RING,
			       OBSERVE_COUNT | OBSERVE_DETAILS | OBSERVE_END };
}

static void record_start(void)
{
	thread_area_add(&runs_area);
}

const struct action record_action = {
	.name = "record",
	.needs = record_needs,
	.start = record_start,
	.publish = record_publish,
	.before_blocking = record_before_blocking,
	.observe = record_observe,
};
