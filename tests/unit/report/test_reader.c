/* The reader, on files in memory. */
#include <stdlib.h>
#include <string.h>

#include "output/format.h"
#include "results/reader/finish.h"
#include "sample.h"

static union sample sample;
static struct job job;

static int forget_job(void **state)
{
	(void)state;
	job_free(&job);
	return 0;
}

static void test_threads_are_summed_and_idle_ops_left_out(void **state)
{
	const struct process_op *op;

	(void)state;
	sample_start_rank(&sample, 0);
	sample_calls(&sample, (struct sample_calls){
				      .op = OP_tagged_send, .ok = 3, .size = 100, .again = 7 });
	sample_calls(&sample, (struct sample_calls){ .op = OP_tagged_recv });
	sample_calls(&sample, (struct sample_calls){
				      .op = OP_tagged_send, .ok = 2, .errors = 1, .injected = 1 });
	sample_read(&job, &sample);
	assert_int_equal(job.processes[0].op_count, 1);
	op = job.processes[0].ops;
	assert_string_equal(op->name, "fi_tsend");
	assert_memory_equal(&op->outcomes, (&(struct outcomes){ 5, 7, 1, 1, 300, .failures = 1 }),
			    sizeof(op->outcomes));
	assert_int_equal(op->sizes[0], 2);
	assert_int_equal(op->sizes[size_bucket(100)], 3);
}

static void test_rules_count_tickets_and_covered_calls(void **state)
{
	const struct process_rule *rules;

	(void)state;
	sample_start_rank(&sample, 0);
	sample_channel(&sample, 1, "shm", "rdm");
	sample_rule(&sample, "tickets",
		    (struct rule_chunk){ .flags = RULE_APPLIES,
					 .issued = 10,
					 .issued_firing = 4,
					 .spare_quiet = 2,
					 .spare_firing = 1 });
	sample_rule(&sample, "elsewhere", (struct rule_chunk){ .index = 1 });
	sample_rule(&sample, "counts", (struct rule_chunk){ .index = 2, .flags = RULE_APPLIES });
	sample_coverage(&sample, 2, 0, OP_tagged_send);
	sample_coverage(&sample, 2, 0, OP_tagged_send);
	sample_calls(&sample, (struct sample_calls){
				      .op = OP_tagged_send, .ok = 5, .again = 9, .errors = 1 });
	sample_calls(&sample,
		     (struct sample_calls){ .op = OP_tagged_send, .channel = 1, .ok = 100 });
	sample_calls(&sample, (struct sample_calls){ .op = OP_tagged_recv, .ok = 100 });
	sample_read(&job, &sample);
	rules = job.processes[0].rules;
	assert_int_equal(job.processes[0].rule_count, 2);
	assert_int_equal(rules[0].matched, 7);
	assert_int_equal(rules[0].fired, 3);
	assert_int_equal(rules[1].matched, 6);
	assert_int_equal(rules[1].fired, 6);
}

static void test_processes_sort_by_rank_host_and_pid(void **state)
{
	const struct sample_process sorted[] = {
		{ .rank = 2, .host = "z", .pid = 9 },  { .rank = 10, .host = "a", .pid = 8 },
		{ .rank = -1, .host = "a", .pid = 6 }, { .rank = -1, .host = "a", .pid = 7 },
		{ .rank = -1, .host = "b", .pid = 5 },
	};

	(void)state;
	for (size_t i = ARRAY_SIZE(sorted); i--;) {
		sample_start(&sample, sorted[i]);
		sample_read(&job, &sample);
	}
	job_finish(&job);
	for (size_t i = 0; i < ARRAY_SIZE(sorted); i++)
		assert_int_equal(job.processes[i].pid, sorted[i].pid);
}

static void test_files_of_other_runs_are_passed_over(void **state)
{
	(void)state;
	job.run_id = "new";
	sample_start(&sample, (struct sample_process){ .run_id = "old", .pid = 1 });
	sample_rule(&sample, "old rule", (struct rule_chunk){ 0 });
	sample_read(&job, &sample);
	sample_start(&sample, (struct sample_process){ .run_id = "new", .pid = 2 });
	sample_read(&job, &sample);
	assert_int_equal(job.process_count, 1);
	assert_int_equal(job.processes[0].pid, 2);
	assert_int_equal(job.rule_count, 0);
}

static void test_the_format_may_grow(void **state)
{
	const struct objects_chunk older = { .opened = 3, .closed = 1, .busy = 99 };
	const struct {
		struct objects_chunk known;
		uint64_t more[16];
	} newer = { .known.opened = 4, .more = { UINT64_MAX } };

	(void)state;
	sample_start_rank(&sample, 0);
	sample_chunk(&sample, 999, &newer, sizeof(newer), "", 0);
	sample_chunk(&sample, CHUNK_OBJECTS, &older, offsetof(struct objects_chunk, busy), "cq", 3);
	sample_chunk(&sample, CHUNK_OBJECTS, &newer, sizeof(newer), "eq", 3);
	stpcpy(sample_calls(&sample, (struct sample_calls){ .op = OP_msg_send, .ok = 1 })->op_name,
	       "fi_new");
	sample_calls(&sample, (struct sample_calls){ .op = OP_cq_read, .ok = 1 })->op = 60000;
	sample_read(&job, &sample);
	assert_int_equal(job.processes[0].objects[1].opened, 3);
	assert_int_equal(job.processes[0].objects[1].busy, 0);
	assert_string_equal(job.processes[0].objects[2].kind, "eq");
	assert_ptr_equal(job.processes[0].ops[0].info, &op_infos[OP_cq_read]);
	assert_string_equal(job.processes[0].ops[1].name, "fi_new");
	assert_null(job.processes[0].ops[1].info);
}

static void test_nothing_past_used_is_read(void **state)
{
	uint64_t used;

	(void)state;
	sample_start_rank(&sample, 0);
	used = sample.header.used;
	sample_warning(&sample, "half written");
	sample.header.used = used;
	sample_read(&job, &sample);
	assert_int_equal(job.processes[0].warning_count, 0);
}

static void build_one_of_each(void)
{
	sample_start_rank(&sample, 0);
	sample_rule(&sample, "all", (struct rule_chunk){ .flags = RULE_APPLIES | RULE_BOUND });
	sample_coverage(&sample, 0, 0, OP_tagged_send);
	sample_calls(&sample, (struct sample_calls){ .op = OP_tagged_send, .ok = 5, .size = 8 });
	sample_calls(&sample, (struct sample_calls){ .op = OP_setup_close, .ok = 1 });
	sample_warning(&sample, "careful");
}

static void test_a_file_cut_anywhere_is_truncated(void **state)
{
	(void)state;
	build_one_of_each();
	sample.header.size += 64;
	for (size_t length = 0; length < sample.header.size; length++)
		assert_contains(job_read_memory(&job, &sample, length), "truncated");
	assert_int_equal(job.process_count + job.rule_count, 0);
}

static void test_foreign_and_newer_files_are_refused(void **state)
{
	(void)state;
	assert_contains(job_read_memory(&job, "hello", 5), "not an lfi result file");
	build_one_of_each();
	sample.header.version++;
	assert_contains(sample_try(&job, &sample), "newer");
	sample.header.byte_order = __builtin_bswap32(RESULT_BYTE_ORDER);
	assert_contains(sample_try(&job, &sample), "byte order");
}

static void test_a_damaged_file_adds_nothing(void **state)
{
	const struct sample_calls calls = { .op = OP_msg_send, .ok = 1 };

	(void)state;
	build_one_of_each();
	sample_calls(&sample, calls)->chunk.size = 0;
	assert_contains(sample_try(&job, &sample), "damaged");
	build_one_of_each();
	sample_calls(&sample, calls)->chunk.fixed_size = UINT16_MAX;
	assert_contains(sample_try(&job, &sample), "damaged");
	build_one_of_each();
	sample_calls(&sample, calls)->channel = 1;
	assert_contains(sample_try(&job, &sample), "channel");
	build_one_of_each();
	sample_calls(&sample, calls)->buckets++;
	assert_contains(sample_try(&job, &sample), "histogram");
	build_one_of_each();
	sample_coverage(&sample, 1, 0, OP_msg_send);
	assert_contains(sample_try(&job, &sample), "rule");
	build_one_of_each();
	sample_chunk(&sample, CHUNK_WARNING, &(struct chunk){ 0 }, sizeof(struct chunk), "12345678",
		     8);
	assert_contains(sample_try(&job, &sample), "no end");
	assert_int_equal(job.process_count + job.rule_count + job.channel_count, 0);
}

static void test_any_changed_byte_is_refused_or_reported(void **state)
{
	static const uint8_t flips[] = { 0x01, 0x08, 0x80, 0xff };

	(void)state;
	build_one_of_each();
	for (size_t i = 0; i < sample.header.size * ARRAY_SIZE(flips); i++) {
		union sample changed = sample;
		const char *cause;
		char *report;

		((uint8_t *)changed.bytes)[i / ARRAY_SIZE(flips)] ^= flips[i % ARRAY_SIZE(flips)];
		cause = job_read_memory(&job, &changed, sample.header.size);
		assert_int_equal(job.process_count, cause ? 0 : 1);
		job_finish(&job);
		report = report_text_string(&job, &(struct report_options){ 0 });
		assert_contains(report, "lfi report:");
		free(report);
		job_free(&job);
	}
}

#define TEST(name) cmocka_unit_test_teardown(name, forget_job)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_threads_are_summed_and_idle_ops_left_out),
		TEST(test_rules_count_tickets_and_covered_calls),
		TEST(test_processes_sort_by_rank_host_and_pid),
		TEST(test_files_of_other_runs_are_passed_over),
		TEST(test_the_format_may_grow),
		TEST(test_nothing_past_used_is_read),
		TEST(test_a_file_cut_anywhere_is_truncated),
		TEST(test_foreign_and_newer_files_are_refused),
		TEST(test_a_damaged_file_adds_nothing),
		TEST(test_any_changed_byte_is_refused_or_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
