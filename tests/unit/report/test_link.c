/* The figures of links, and delays whose time was changed. */
#include <stdlib.h>

#include "base/clock.h"
#include "output/format.h"
#include "reporting.h"
#include "results/reader/finish.h"

#define GBIT UINT64_C(1000000000)

static union sample sample;

static void build_rank(int32_t rank, struct rule_chunk rule, struct link_chunk link)
{
	rule.flags = RULE_APPLIES | RULE_BOUND | RULE_LINKS;
	rule.issued = rule.issued_firing = link.posted + link.held;
	sample_start_rank(&sample, rank);
	sample_rule(&sample, "wan", rule);
	sample_chunk(&sample, CHUNK_LINK, &link, sizeof(link), "", 0);
}

static void read_rank(int32_t rank, struct rule_chunk rule, struct link_chunk link)
{
	build_rank(rank, rule, link);
	sample_read(&job, &sample);
}

static void test_asked_and_achieved_are_summed_over_the_ranks(void **state)
{
	(void)state;
	for (int32_t rank = 0; rank < 2; rank++)
		read_rank(
			rank,
			(struct rule_chunk){ .tuning = { .latency_ns = NS_PER_MS, .rate = GBIT } },
			(struct link_chunk){ .posted = 10,
					     .timed = 10,
					     .asked_ns = 10 * NS_PER_MS,
					     .achieved_ns = (rank ? 13 : 11) * NS_PER_MS,
					     .max_ns = (rank ? 2 : 3) * NS_PER_MS,
					     .rated_bytes = 1000,
					     .rated_asked_ns = 8000,
					     .rated_achieved_ns = 10000 });
	write_as(report_text, (struct report_options){ 0 });
	assert_contains(report, "wan 20 1 ms 1.2 ms 3 ms 1 Gbit 800 Mbit");
	assert_lacks(report, "warning");
	write_as(report_json, (struct report_options){ 0 });
	assert_contains(report, "\"asked_ns\": 1000000, \"timed\": 10, \"mean_ns\": 1300000");
	assert_contains(report, "\"achieved_bits_per_s\": 800000000");
	write_as(report_prometheus, (struct report_options){ 0 });
	assert_contains(report, "rule=\"wan\"} 0.013000000");
}

static void test_what_was_asked_is_a_mean_only_after_a_change(void **state)
{
	const struct tuning now = { .latency_ns = 9, .rate = 10 * GBIT };
	/* Each of the 8 bytes takes 6.4 ns, which was rounded. */
	struct link_chunk link = { .posted = 100, .rated_bytes = 800, .rated_asked_ns = 600 };

	(void)state;
	assert_int_equal(link_asked_rate(&link, &now), 10 * GBIT);
	assert_int_equal(link_asked_latency(&link, &now), 9);
	link.rated_asked_ns = 3200;
	link.timed = 100;
	link.asked_ns = 500;
	assert_int_equal(link_asked_rate(&link, &now), 2 * GBIT);
	assert_int_equal(link_asked_latency(&link, &now), 5);
}

static void test_a_rate_in_bytes_is_shown_in_bytes(void **state)
{
	(void)state;
	read_rank(0, (struct rule_chunk){ .tuning.rate = 80 * BIT(20) },
		  (struct link_chunk){ .posted = 1 });
	write_as(report_text, (struct report_options){ 0 });
	assert_contains(report, "wan 1 0 ns - - 10 MiB/s");
}

static void test_every_transmit_that_was_not_posted_is_told(void **state)
{
	(void)state;
	read_rank(0, (struct rule_chunk){ .tuning.down = 1, .misses[MISS_DEVICE] = 6 },
		  (struct link_chunk){ .posted = 1,
				       .held = 2,
				       .held_bytes = 2048,
				       .cancelled = 3,
				       .discarded = 4,
				       .refused = 5 });
	write_as(report_text, (struct report_options){ 0 });
	assert_contains(report, "posted held cancelled discarded refused escaped wan 1 2 3 4 5 6");
	assert_contains(report, "never sent 2 transmits (2 KiB) that it still held when 1 process "
				"ended; the link was down");
	assert_contains(report, "warning: rule 'wan' discarded 4 transmits");
	assert_contains(report, "answered 5 calls with -FI_EAGAIN");
	assert_contains(report, "passed over 6 posts from device memory");
}

static void test_a_running_link_is_warned_of_only_while_it_is_down(void **state)
{
	(void)state;
	read_rank(0, (struct rule_chunk){ .tuning.down = 1 }, (struct link_chunk){ .held = 7 });
	job.processes->state = PROCESS_RUNNING;
	write_as(report_text, (struct report_options){ 0 });
	assert_contains(report, "the link of rule 'wan' is down, and holds 7 transmits");
	job.processes->rules->tuning.down = 0;
	write_as(report_text, (struct report_options){ 0 });
	assert_contains(report, "posted held wan 0 7");
	assert_lacks(report, "warning");
}

static void test_a_damaged_link_does_no_harm(void **state)
{
	(void)state;
	build_rank(0, (struct rule_chunk){ 0 }, (struct link_chunk){ .rule = 1 });
	assert_contains(sample_try(&job, &sample), "names a rule that does not precede it");
	read_rank(0, (struct rule_chunk){ .tuning.rate = 1 },
		  (struct link_chunk){ .posted = 1,
				       .achieved_ns = UINT64_MAX,
				       .rated_bytes = UINT64_MAX,
				       .rated_asked_ns = 1,
				       .rated_achieved_ns = 1 });
	write_as(report_json, (struct report_options){ 0 });
	assert_contains(report, "\"mean_ns\": null");
	assert_contains(report, "\"achieved_bits_per_s\": 9223372036854775807");
}

static void read_delay(uint32_t flags, uint64_t present_ns)
{
	const struct delays_chunk delays = { .asked_ns = 10, .total_ns = 20, .max_ns = 20 };
	const uint64_t counts[] = { [20] = 1 };

	forget_report(NULL);
	sample_start_rank(&sample, 0);
	sample_rule(
		&sample, "slow",
		(struct rule_chunk){ .flags = RULE_APPLIES | flags, .tuning.time_ns = present_ns });
	sample_chunk(&sample, CHUNK_DELAYS, &delays, sizeof(delays), counts, sizeof(counts));
	sample_read(&job, &sample);
	write_as(report_text, (struct report_options){ 0 });
}

static void test_a_delay_shows_the_time_that_it_was_set_to(void **state)
{
	(void)state;
	read_delay(RULE_DELAYS, 19);
	assert_contains(report, "asked then set to mean p50 p99 max slow 1 10 ns 19 ns 20 ns");
	read_delay(RULE_DELAYS, 10);
	assert_lacks(report, "set to");
	/* As an earlier release wrote it. */
	read_delay(0, 0);
	assert_lacks(report, "set to");
}

#define TEST(name) cmocka_unit_test_teardown(name, forget_report)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_asked_and_achieved_are_summed_over_the_ranks),
		TEST(test_what_was_asked_is_a_mean_only_after_a_change),
		TEST(test_a_rate_in_bytes_is_shown_in_bytes),
		TEST(test_every_transmit_that_was_not_posted_is_told),
		TEST(test_a_running_link_is_warned_of_only_while_it_is_down),
		TEST(test_a_damaged_link_does_no_harm),
		TEST(test_a_delay_shows_the_time_that_it_was_set_to),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
