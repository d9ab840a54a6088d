/* What the report makes of the domains and variables of many ranks, and of untrusted ones. */
#include <stdio.h>
#include <string.h>

#include "base/heap.h"
#include "output/report.h"
#include "reporting.h"
#include "results/reader/finish.h"

#define RANKS 2000
#define STRINGS(literal) literal, sizeof(literal)

static union sample sample;

static void add_rank(int32_t rank, const char *fabric, const char *domain, uint32_t version,
		     uint64_t mr_mode)
{
	char tail[128];
	const int length = snprintf(tail, sizeof(tail), "10.0.0.1:%d%cverbs%c%s%c%s", rank, 0, 0,
				    fabric, 0, domain);

	sample_start_rank(&sample, rank);
	sample_chunk(&sample, CHUNK_LINEAGE, &(struct lineage_chunk){ .flags = 0 },
		     sizeof(struct lineage_chunk), STRINGS("job"));
	sample_chunk(&sample, CHUNK_LIBRARY, &(struct library_chunk){ .version = version },
		     sizeof(struct library_chunk),
		     STRINGS("/lib/libfabric.so\0LD_PRELOAD=x\0FI_NO_VALUE\0FI_PROVIDER=verbs"));
	sample_chunk(&sample, CHUNK_DOMAIN, &(struct domain_chunk){ .mr_mode = mr_mode },
		     sizeof(struct domain_chunk), tail, (size_t)length + 1);
	sample_read(&job, &sample);
}

static void write_report(void)
{
	job_finish(&job);
	report = report_text_string(&job, &(struct report_options){ 0 });
	assert_non_null(report);
}

static void test_ranks_spread_over_rails_take_a_few_lines(void **state)
{
	(void)state;
	for (int32_t rank = 0; rank < RANKS; rank++)
		add_rank(rank, "IB", rank % 2 ? "mlx5_1" : "mlx5_0", 0x20006, 0);
	write_report();
	assert_contains(report, "domain mlx5_1, fabric IB, at 10.0.0.1:1, 10.0.0.1:3 and more");
	assert_contains(report, "libfabric 2.6 from /lib/libfabric.so FI_PROVIDER=verbs");
	assert_in_range(strlen(strstr(report, "What was chosen")), 0, 600);
	assert_lacks(report, "warning");
}

static void test_the_one_rank_on_the_wrong_nic_is_named(void **state)
{
	(void)state;
	for (int32_t rank = 0; rank < RANKS; rank++)
		add_rank(rank, rank == 7 ? "office" : "fast", rank == 7 ? "eth0" : "eth1", 1, 0);
	write_report();
	assert_contains(report, "differ in their domain: eth1 (fast) in ranks 0..6, 8..1999, but "
				"eth0 (office) in rank 7");
}

static void test_other_modes_and_another_libfabric_are_named(void **state)
{
	(void)state;
	add_rank(0, "rack1", "eth0", 0x10011, 0);
	add_rank(1, "rack2", "eth0", 0x20006, 4);
	write_report();
	assert_contains(report, "mr_mode 0 in rank 0, but FI_THREAD_UNSPEC, mode 0, mr_mode "
				"FI_MR_LOCAL in rank 1");
	assert_contains(report, "their libfabric: 1.17 in rank 0, but 2.6 in rank 1");
	assert_lacks(report, "their domain");
}

static void test_a_file_brings_in_only_the_variables_of_libfabric(void **state)
{
	(void)state;
	add_rank(0, "", "", 1, 0);
	assert_int_equal(job.processes->setup.library.variable_count, 1);
	assert_string_equal(job.processes->setup.library.variables[0], "FI_PROVIDER=verbs");
}

#define TEST(name) cmocka_unit_test_teardown(name, forget_report)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_ranks_spread_over_rails_take_a_few_lines),
		TEST(test_the_one_rank_on_the_wrong_nic_is_named),
		TEST(test_other_modes_and_another_libfabric_are_named),
		TEST(test_a_file_brings_in_only_the_variables_of_libfabric),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
