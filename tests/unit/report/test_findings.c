#include <stdlib.h>

#include "output/finding_totals.h"
#include "output/report.h"
#include "output/verdict/verdict.h"
#include "results/reader/finish.h"
#include "sample.h"

#define FRAME(module, address) ((uint64_t)(module) << FRAME_ADDRESS_BITS | (address))
#define STRINGS(check, message) check "\0" message "\0fi_mr(3)"
#define ADD_FINDING(strings, ...)                                                    \
	sample_chunk(&sample, CHUNK_FINDING, &(struct finding_chunk){ __VA_ARGS__ }, \
		     sizeof(struct finding_chunk), strings, sizeof(strings))

enum {
	APP = 1,
	MPI
};
/* The first two differ only in where the compiler put the call. */
enum {
	POST = 1,
	POST_UNROLLED,
	UNDER_MPI,
	ONE_FRAME
};

static union sample sample;
static struct job job;

static const struct location *locate(const struct code_address *code)
{
	static struct source_frame post[] = { { "fi_send", "/usr/include/rdma/fi_endpoint.h", 300 },
					      { "post", "/src/app.c", 12 } };
	static struct source_frame start = { "main", "/src/app.c", 40 };
	static struct source_frame entry = { "PMPI_Send", NULL, 0 };
	static const struct location places[] = { { .frames = post, .frame_count = 2 },
						  { .frames = &start, .frame_count = 1 },
						  { .frames = &entry, .frame_count = 1 } };

	return &places[code->address / 0x100 % ARRAY_SIZE(places)];
}

static void add_module(uint32_t index, const char *path)
{
	sample_chunk(&sample, CHUNK_MODULE, &(struct module_chunk){ .index = index },
		     sizeof(struct module_chunk), path, strlen(path) + 1);
}

static void add_stack(uint32_t index, uint64_t inner, uint64_t outer)
{
	const struct stack_chunk stack = { .index = index, .frame_count = outer ? 2 : 1 };
	const uint64_t frames[] = { inner, outer };

	sample_chunk(&sample, CHUNK_STACK, &stack, sizeof(stack), frames, sizeof(frames));
}

static void start_rank(int32_t rank)
{
	sample_start_rank(&sample, rank);
	add_module(APP, "/bin/app");
	add_module(MPI, "/lib/libmpi.so.12");
	add_stack(POST, FRAME(APP, 0x10), FRAME(APP, 0x110));
	add_stack(POST_UNROLLED, FRAME(APP, 0x20), FRAME(APP, 0x110));
	add_stack(UNDER_MPI, FRAME(MPI, 0x210), FRAME(APP, 0x110));
	add_stack(ONE_FRAME, FRAME(APP, 0x10), 0);
}

static const char *written(report_fn *write)
{
	static char *text;
	size_t size;
	FILE *stream;

	free(text);
	stream = open_memstream(&text, &size);
	assert_true(write(stream, &job, &(struct report_options){ 0 }));
	fclose(stream);
	return text;
}

static void finish(void)
{
	job.locate = locate;
	job_finish(&job);
}

static void test_one_check_at_one_site_is_one_finding_across_ranks(void **state)
{
	(void)state;
	for (int32_t rank = 0; rank < 3; rank++) {
		start_rank(rank);
		ADD_FINDING(STRINGS("missing-desc", "later"), .stack = POST, .first_ns = 90,
			    .count = 2);
		if (rank == 1)
			ADD_FINDING(STRINGS("missing-desc", "no desc"), .stack = POST_UNROLLED,
				    .first_ns = 50, .count = 1);
		if (rank == 1)
			ADD_FINDING(STRINGS("missing-desc", "in MPI"), .stack = UNDER_MPI,
				    .first_ns = 10, .count = 1);
		sample_read(&job, &sample);
	}
	finish();
	assert_contains(written(report_text),
			"Findings, earliest first ! missing-desc in rank 1: in MPI (see fi_mr(3)) "
			"in a call, under MPI_Send from main (app.c:40) "
			"at PMPI_Send (libmpi.so.12+0x20f) by main (app.c:40) "
			"! missing-desc 7 times in ranks 0..2; first in rank 1: no desc "
			"(see fi_mr(3)) in a call at post (app.c:12) by main (app.c:40)");
	assert_int_equal(job.processes[1].finding_count, 2);
	assert_int_equal(job.processes[1].profile.site_count, 0);
	assert_contains(written(report_prometheus), "rank=\"1\",check=\"missing-desc\"} 4");
	job_free(&job);
}

static void test_a_conflict_shows_the_other_call_and_text_is_escaped(void **state)
{
	(void)state;
	start_rank(0);
	ADD_FINDING(STRINGS("bad-context", "in \033use"), .stack = UNDER_MPI,
		    .other_stack = ONE_FRAME, .count = 1);
	sample_read(&job, &sample);
	finish();
	assert_contains(written(report_text), "the other call is a call at post (app.c:12)");
	assert_lacks(written(report_text), "\033");
	assert_contains(written(report_json), "\"sites\": [{\"api\": \"MPI_Send\"");
	assert_contains(written(report_json),
			"\"other\": {\"op\": null, \"frames\": [{\"function\": \"post\"");
	job_free(&job);
}

static void test_what_only_an_end_makes_wrong_counts_after_the_end(void **state)
{
	(void)state;
	for (enum process_state how = 0; how < PROCESS_STATE_COUNT; how++) {
		start_rank(0);
		ADD_FINDING(STRINGS("unread-error", "unread"), .if_ended = 1);
		sample_read(&job, &sample);
		job.processes[0].state = how;
		finish();
		assert_int_equal(count_findings(&job), how != PROCESS_RUNNING);
		job_free(&job);
	}
}

static void check_verdict(enum process_state how, const char *name, const char *summary)
{
	struct job_verdict verdict;

	start_rank(0);
	ADD_FINDING(STRINGS("missing-desc", "no desc"), .stack = POST, .count = 1);
	sample_read(&job, &sample);
	job.processes[0].state = how;
	finish();
	assert_true(verdict_find(&verdict, &job));
	verdict_admit_limits(&verdict);
	verdict_weigh_findings(&verdict, &job);
	assert_string_equal(verdict_name(verdict.kind), name);
	assert_contains(verdict.summary, summary);
	verdict_free(&verdict);
	job_free(&job);
}

static void test_the_verdict_tells_of_a_finding(void **state)
{
	(void)state;
	check_verdict(PROCESS_DIED, "failure", "rank 0 died after the finding missing-desc: no");
	check_verdict(PROCESS_EXITED, "failure", "rank 0 has the finding missing-desc");
	check_verdict(PROCESS_RUNNING, "unknown", "; also, rank 0 has the finding missing-desc");
}

static void test_a_damaged_finding_is_refused(void **state)
{
	(void)state;
	start_rank(0);
	ADD_FINDING(STRINGS("threading", ""), .stack = ONE_FRAME + 1, .count = 1);
	assert_contains(sample_try(&job, &sample), "a stack that does not precede it");
	start_rank(0);
	ADD_FINDING(STRINGS("threading", ""), .other_stack = UINT32_MAX, .count = 1);
	assert_contains(sample_try(&job, &sample), "a stack that does not precede it");
	start_rank(0);
	ADD_FINDING("", .count = 1);
	assert_contains(sample_try(&job, &sample), "names no check");
	job_free(&job);
}

static void test_any_damaged_byte_gives_a_report_or_a_refusal(void **state)
{
	size_t reports = 0, refusals = 0;

	(void)state;
	start_rank(0);
	ADD_FINDING(STRINGS("bad-context", "in use"), .stack = UNDER_MPI, .other_stack = ONE_FRAME,
		    .count = 1);
	for (size_t bit = sizeof(sample.header) * 8, end = sample.header.used * 8; bit < end;
	     bit++) {
		((uint8_t *)sample.bytes)[bit / 8] ^= (uint8_t)BIT(bit % 8);
		if (sample_try(&job, &sample)) {
			refusals++;
		} else {
			finish();
			assert_contains(written(report_text), "lfi report: ");
			assert_contains(written(report_json), "\"findings\": [");
			reports++;
		}
		job_free(&job);
		((uint8_t *)sample.bytes)[bit / 8] ^= (uint8_t)BIT(bit % 8);
	}
	assert_true(reports && refusals);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_one_check_at_one_site_is_one_finding_across_ranks),
		cmocka_unit_test(test_a_conflict_shows_the_other_call_and_text_is_escaped),
		cmocka_unit_test(test_what_only_an_end_makes_wrong_counts_after_the_end),
		cmocka_unit_test(test_the_verdict_tells_of_a_finding),
		cmocka_unit_test(test_a_damaged_finding_is_refused),
		cmocka_unit_test(test_any_damaged_byte_gives_a_report_or_a_refusal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
