/* Histograms of times. */
#include "results/reader/times.h"
#include "sample.h"

static void add(struct times *times, uint64_t ns, uint64_t count)
{
	uint64_t buckets[TIME_BUCKETS] = { 0 };

	buckets[time_bucket(ns)] = count;
	assert_true(times_add_tail(times, buckets, sizeof(buckets), ns * count, ns));
}

static void test_merged_percentiles_are_within_two_percent(void **state)
{
	struct times times = { 0 };

	(void)state;
	add(&times, 50000, 50);
	add(&times, 2000, 49);
	add(&times, 9000000, 1);
	assert_int_equal(times.count, 100);
	assert_int_equal(times_mean(&times), 115980);
	assert_in_range(times_percentile(&times, 49), 1960, 2040);
	assert_in_range(times_percentile(&times, 50), 49000, 51000);
	assert_in_range(times_percentile(&times, 99), 49000, 51000);
	assert_in_range(times_percentile(&times, 100), 8820000, 9000000);
	times_free(&times);
}

static void test_an_empty_histogram_gives_zeros(void **state)
{
	struct times times = { 0 };

	(void)state;
	add(&times, 100, 0);
	assert_int_equal(times_mean(&times), 0);
	assert_int_equal(times_percentile(&times, 50), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_merged_percentiles_are_within_two_percent),
		cmocka_unit_test(test_an_empty_histogram_gives_zeros),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
