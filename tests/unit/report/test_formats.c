/* The text and JSON reports. */
#include <stdlib.h>
#include <string.h>

#include "output/format.h"
#include "output/text/units.h"
#include "output/unicode.h"
#include "reporting.h"
#include "results/reader/finish.h"

static union sample sample;

/* Every text report is also checked for its width and for trailing spaces. */
static void write_text(struct report_options options)
{
	write_as(report_text, options);
	for (const char *line = report; *line; line += strcspn(line, "\n") + 1)
		assert_in_range(printable_width(line, strcspn(line, "\n")), 0, 100);
	assert_null(strstr(report, " \n"));
}

static void report_on_sample(void)
{
	sample_read(&job, &sample);
	write_text((struct report_options){ 0 });
}

static void test_json_has_the_documented_shape(void **state)
{
	(void)state;
	sample_start(&sample, (struct sample_process){ .host = "n1", .pid = 41, .rank = -1 });
	sample_channel(&sample, 0, "shm", "rdm");
	sample_rule(&sample, "r",
		    (struct rule_chunk){ .flags = RULE_APPLIES, .issued = 9, .issued_firing = 1 });
	sample_calls(&sample, (struct sample_calls){
				      .op = OP_tagged_send, .ok = 8, .size = 100, .again = 3 });
	sample_objects(&sample, "fabric",
		       (struct objects_chunk){ .opened = 3, .closed = 1, .busy = 4 });
	sample_warning(&sample, "careful");
	sample_read(&job, &sample);
	write_as(report_json, (struct report_options){ 0 });
	assert_contains(
		report,
		"{ \"format\": 1, \"processes\": [ { \"program\": \"app\", \"pid\": 41, "
		"\"host\": \"n1\", \"rank\": null, \"state\": \"died\", "
		"\"command\": \"./app --fast\", \"ops\": [ {\"op\": \"fi_tsend\", "
		"\"provider\": \"shm\", \"endpoint\": \"rdm\", \"ok\": 8, \"again\": 3, "
		"\"errors\": 0, \"injected\": 0, \"bytes\": 800, \"sizes\": {\"64\": 8}, "
		"\"error_codes\": {}, \"total_ns\": null} ], "
		"\"rules\": [ {\"name\": \"r\", \"matched\": 9, \"fired\": 1, \"undelivered\": 0, "
		"\"armed\": true, \"delay\": null, \"link\": null, \"signal\": null} ], "
		"\"objects\": [ {\"kind\": \"fabric\", \"provider\": \"shm\", "
		"\"endpoint\": \"rdm\", \"opened\": 3, \"closed\": 1, \"open\": 2, "
		"\"busy\": 4} ], \"failures\": [], \"findings\": [], "
		"\"pending\": [], \"untracked\": 0, "
		"\"unsignalled\": 0, \"latencies\": [], \"peers\": [], \"received\": null, "
		"\"counters\": [], \"reregistered\": [], \"wall_ns\": null, \"waiting_ns\": null, "
		"\"sites\": [], \"threads\": [], \"timeline\": null, "
		"\"domains\": [], \"libfabric\": null, "
		"\"no_provider\": null, \"warnings\": [ \"careful\" ] } ], "
		"\"skipped\": [], \"warnings\": [] }");
}

static void test_any_bytes_in_a_name_stay_text(void **state)
{
	(void)state;
	sample_start(&sample,
		     (struct sample_process){
			     .program = "\"\\\n\033[\x7f\xc2\x9b\xff\xc0\x80\xed\xa0\x80é" });
	report_on_sample();
	assert_contains(report,
			"\"\\\\x0a\\x1b[\\x7f\\xc2\\x9b\\xff\\xc0\\x80\\xed\\xa0\\x80\\xc3\\xa9");
	write_text((struct report_options){ .utf8 = true });
	assert_contains(report, "\\xc2\\x9b\\xff\\xc0\\x80\\xed\\xa0\\x80é");
	write_as(report_json, (struct report_options){ 0 });
	assert_contains(report, "\"\\\"\\\\\\u000a\\u001b[\\u007f\\u009b"
				"\\ufffd\\ufffd\\ufffd\\ufffd\\ufffd\\ufffdé\"");
}

static void test_numbers_have_human_units(void **state)
{
	(void)state;
	assert_string_equal(as_count(0).text, "0");
	assert_string_equal(as_count(1000005).text, "1,000,005");
	assert_string_equal(as_count(12345678).text, "12.3M");
	assert_string_equal(as_bytes(1023).text, "1023 B");
	assert_string_equal(as_bytes(1536).text, "1.5 KiB");
	assert_string_equal(as_bytes(UINT64_MAX).text, "15.9 EiB");
	assert_string_equal(as_duration(1500000000).text, "1.5 s");
}

static void test_bars_are_ascii_unless_the_terminal_is_utf8(void **state)
{
	(void)state;
	sample_start_rank(&sample, 0);
	sample_calls(&sample,
		     (struct sample_calls){ .op = OP_tagged_send, .ok = 1000, .size = 5000 });
	sample_calls(&sample,
		     (struct sample_calls){ .op = OP_tagged_inject, .ok = 100, .size = 8 });
	sample_calls(&sample, (struct sample_calls){ .op = OP_tagged_inject, .ok = 1 });
	report_on_sample();
	assert_contains(report,
			"fi_tsend, fi_tinject 0 B 1 <1% . 8 B 100 9% #### 4 KiB 1,000 91% ##");
	write_text((struct report_options){ .utf8 = true });
	assert_contains(report, "8 B 100 9% ████ 4 KiB");
}

static void test_setup_ops_are_folded_unless_faulted(void **state)
{
	(void)state;
	sample_start_rank(&sample, 0);
	sample_calls(&sample, (struct sample_calls){ .op = OP_setup_close, .ok = 5, .errors = 1 });
	sample_calls(&sample, (struct sample_calls){ .op = OP_mr_reg, .errors = 2, .injected = 2 });
	sample_calls(&sample, (struct sample_calls){ .op = OP_msg_send, .ok = 1, .size = 4 });
	report_on_sample();
	assert_contains(report, "rdm fi_send 1 0 0 0 4 B fi_mr_reg 0 0 2 2 Sizes");
	assert_contains(report, "Other calls fi_close 5 (+1 failed)");
	write_text((struct report_options){ .all = true });
	assert_contains(report, "fi_close 5 0 1 0");
}

static void test_a_large_job_shows_its_outliers(void **state)
{
	(void)state;
	for (int32_t rank = 0; rank < 200; rank++) {
		sample_start_rank(&sample, rank);
		sample_calls(&sample, (struct sample_calls){ .op = OP_tagged_send,
							     .ok = rank == 77 ? 900 : 100 });
		sample_warning(&sample, "said by all");
		if (rank >= 150 && rank <= 152)
			sample.header.flags = 0;
		sample_read(&job, &sample);
	}
	write_text((struct report_options){ 0 });
	assert_contains(
		report,
		"3 ended with NO EXIT handlers run (signal, abort, _exit or exec): ranks 150..152");
	assert_contains(report, "fi_tsend 20,800 0 0 0 0 B 100 .. 900 rank 77");
	assert_contains(report, "77 5077 exited 900");
	assert_contains(report, "151 5151 NO EXIT 100");
	assert_contains(report, "median 100 0 B 0 0 0 195 more");
	assert_contains(report, "ranks 0..199: said by all");
	assert_lacks(report, "5042");
	write_text((struct report_options){ .all = true });
	assert_contains(report, "42 5042 exited 100");
}

static void test_long_names_are_shortened_to_fit(void **state)
{
	char name[300] = "";

	(void)state;
	memset(name, 'x', 280);
	stpcpy(name + 280, ".conf:12");
	sample_start_rank(&sample, 0);
	sample_rule(&sample, name, (struct rule_chunk){ .flags = RULE_APPLIES });
	sample_read(&job, &sample);
	sample_start(&sample, (struct sample_process){ .program = name, .host = name });
	report_on_sample();
	assert_contains(report, "x...x");
	assert_contains(report, "x.conf:12 count");
}

static void test_a_rule_that_never_matched_gets_its_cause(void **state)
{
	const uint32_t bound = RULE_APPLIES | RULE_BOUND;

	(void)state;
	sample_start_rank(&sample, 0);
	sample_rule(&sample, "a", (struct rule_chunk){ .index = 0 });
	sample_rule(&sample, "b", (struct rule_chunk){ .index = 1, .flags = RULE_APPLIES });
	sample_rule(&sample, "c", (struct rule_chunk){ .index = 2, .flags = bound });
	report_on_sample();
	assert_contains(report, "'a' never matched: no process");
	assert_contains(report, "'b' never matched: its provider and endpoint");
	assert_contains(report, "in use: tcp;ofi_rxm rdm");
	assert_contains(report, "'c' never matched: its ops were never called");
	assert_lacks(report, "no fabric");
}

static void test_retries_bindings_and_other_ranks_count_as_matches(void **state)
{
	const uint32_t bound = RULE_APPLIES | RULE_BOUND;

	(void)state;
	sample_start_rank(&sample, 0);
	sample_rule(&sample, "retried",
		    (struct rule_chunk){ .flags = bound, .issued = 1, .spare_quiet = 1 });
	sample_rule(&sample, "polled", (struct rule_chunk){ .index = 1, .flags = bound });
	sample_rule(&sample, "ignoring",
		    (struct rule_chunk){ .index = 2, .flags = bound | RULE_UNCOUNTED });
	sample_coverage(&sample, 1, 0, OP_cq_read);
	sample_calls(&sample, (struct sample_calls){ .op = OP_cq_read, .again = 4 });
	sample_read(&job, &sample);
	sample_start_rank(&sample, 1);
	sample_rule(&sample, "retried", (struct rule_chunk){ 0 });
	report_on_sample();
	assert_contains(report, "ignoring count 1 - -");
	assert_lacks(report, "warning");
}

static void test_an_mpi_job_without_libfabric_gets_the_mpi_flags(void **state)
{
	(void)state;
	sample_start(&sample, (struct sample_process){ 0 });
	sample_chunk(&sample, CHUNK_LINEAGE, &(struct lineage_chunk){ .flags = LINEAGE_MPI },
		     sizeof(struct lineage_chunk), "", 1);
	report_on_sample();
	assert_contains(report, "the job opened no fabric");
	assert_contains(report, "--mca pml cm --mca mtl ofi");
	assert_contains(report, "MPIR_CVAR_NOLOCAL=1");
	assert_contains(report, "I_MPI_FABRICS=ofi");
}

static void test_no_files_may_have_two_causes(void **state)
{
	(void)state;
	write_text((struct report_options){ 0 });
	assert_contains(report, "either the job opened no fabric, or the rules never matched");
}

static void test_only_exited_processes_leak_objects(void **state)
{
	(void)state;
	for (int32_t rank = 0; rank < 3; rank++) {
		sample_start_rank(&sample, rank);
		sample_objects(
			&sample, "cq",
			(struct objects_chunk){ .opened = 3, .closed = 1, .busy = rank == 2 });
		if (rank == 2)
			sample.header.flags = 0;
		sample_read(&job, &sample);
	}
	write_text((struct report_options){ 0 });
	assert_contains(report,
			"open at exit kind provider count in cq tcp;ofi_rxm 4 ranks 0, 1 Closes");
	assert_contains(report, "-FI_EBUSY kind provider count in cq tcp;ofi_rxm 1 rank 2");
}

#define TEST(name) cmocka_unit_test_teardown(name, forget_report)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_json_has_the_documented_shape),
		TEST(test_any_bytes_in_a_name_stay_text),
		TEST(test_numbers_have_human_units),
		TEST(test_bars_are_ascii_unless_the_terminal_is_utf8),
		TEST(test_setup_ops_are_folded_unless_faulted),
		TEST(test_a_large_job_shows_its_outliers),
		TEST(test_long_names_are_shortened_to_fit),
		TEST(test_a_rule_that_never_matched_gets_its_cause),
		TEST(test_retries_bindings_and_other_ranks_count_as_matches),
		TEST(test_an_mpi_job_without_libfabric_gets_the_mpi_flags),
		TEST(test_no_files_may_have_two_causes),
		TEST(test_only_exited_processes_leak_objects),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
