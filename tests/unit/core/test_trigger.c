#include <pthread.h>
#include <rdma/fabric.h>

#include "../unit.h"
#include "actions/list.h"
#include "actions/trigger.h"
#include "base/clock.h"
#include "runtime/facts.h"

#define THREADS 8
#define CALLS_PER_THREAD 20000

static struct rule rule;
static struct rule_chunk chunk;
static struct live_rule live;
static const struct call send = { .op = OP_tagged_send, .hot = { .bytes = 100, .tag = 0x2a } };

/* After any change to the rule. */
static void apply(void)
{
	trigger_init(&live, &rule, rule_needs(&rule));
	live.state = &chunk;
}

static int reset(void **state)
{
	(void)state;
	chunk = (struct rule_chunk){ 0 };
	rule = (struct rule){ .actions = BIT(ACTION_FAIL),
			      .size = { 0, UINT64_MAX },
			      .peer = { 0, UINT64_MAX },
			      .when = { 1, UINT64_MAX },
			      .when_step = 1,
			      .probability = 1,
			      .seed = 1,
			      .times = UINT64_MAX };
	apply();
	return 0;
}

static void set_when(uint64_t first, uint64_t last, uint64_t step)
{
	rule.conditions |= IF_WHEN;
	rule.when = (struct range){ first, last };
	rule.when_step = step;
	apply();
}

/* Bit N - 1 says that call N fired. */
static uint64_t fire_pattern(void)
{
	uint64_t pattern = 0;

	for (int i = 0; i < 64; i++)
		pattern |= (uint64_t)(trigger_take(&live, &send) == TICKET_FIRING) << i;
	return pattern;
}

static uint64_t matched(void)
{
	return chunk.issued - chunk.spare_quiet - chunk.spare_firing;
}

static void test_when_steps_through_its_range(void **state)
{
	(void)state;
	set_when(3, 9, 3);
	assert_int_equal(fire_pattern(), BIT(2) | BIT(5) | BIT(8));
	assert_int_equal(matched(), 64);
}

static void test_times_stops_a_rule(void **state)
{
	(void)state;
	set_when(2, UINT64_MAX, 2);
	rule.times = 2;
	apply();
	assert_int_equal(fire_pattern(), BIT(1) | BIT(3));
}

static void test_when_ignores_retries_across_batches(void **state)
{
	(void)state;
	set_when(5000, 5000, 1);
	for (int call = 1; call <= 6000; call++) {
		enum ticket expected = call == 5000 ? TICKET_FIRING : TICKET_QUIET;

		for (int retry = 0; retry < call % 4 + 1; retry++) {
			assert_int_equal(trigger_take(&live, &send), expected);
			trigger_hand_back(&live, expected);
			expected = call == 5000 ? TICKET_FIRING_AGAIN : TICKET_QUIET;
		}
		assert_int_equal(trigger_take(&live, &send), expected);
	}
	assert_int_equal(matched(), 6000);
	assert_int_equal(chunk.issued_firing - chunk.spare_firing, 1);
}

static uint64_t chance_pattern(uint64_t seed, int32_t rank, uint32_t index)
{
	reset(NULL);
	rule.conditions = IF_PROBABILITY;
	rule.probability = 0.25;
	rule.seed = seed;
	rule.index = index;
	this_process.rank = rank;
	apply();
	return fire_pattern();
}

static void test_chance_depends_on_seed_rank_and_rule_alone(void **state)
{
	const uint64_t pattern = chance_pattern(1, 0, 0);

	(void)state;
	/* Pinned: a seed must fail the same calls in every release. */
	assert_int_equal(pattern, 0x80d1809251c4d800);
	assert_int_not_equal(pattern, chance_pattern(2, 0, 0));
	assert_int_not_equal(pattern, chance_pattern(1, 1, 0));
	assert_int_not_equal(pattern, chance_pattern(1, 0, 1));
}

static void test_chance_fires_at_its_rate(void **state)
{
	(void)state;
	rule.conditions = IF_PROBABILITY;
	rule.probability = 0.05;
	apply();
	for (int i = 0; i < 100000; i++)
		trigger_take(&live, &send);
	assert_in_range(chunk.issued_firing, 4700, 5300);
}

static void test_filtered_calls_take_no_ticket(void **state)
{
	(void)state;
	rule.conditions = IF_SIZE;
	rule.size = (struct range){ 101, UINT64_MAX };
	apply();
	assert_int_equal(trigger_take(&live, &send), TICKET_NONE);
	rule.conditions = IF_TAG;
	rule.size.first = 0;
	rule.tag = 0x20;
	rule.tag_mask = 0xf0;
	apply();
	assert_int_equal(trigger_take(&live, &send), TICKET_FIRING);
	assert_int_equal(matched(), 1);
}

static void test_faults_spare_probes_and_progress_reads(void **state)
{
	const struct call peek = { .op = OP_tagged_recvmsg, .hot.post_flags = FI_PEEK };
	const struct call progress = { .op = OP_cq_read };

	(void)state;
	assert_int_equal(trigger_take(&live, &peek), TICKET_NONE);
	assert_int_equal(trigger_take(&live, &progress), TICKET_NONE);
	rule.actions = BIT(ACTION_LOG);
	apply();
	assert_int_equal(trigger_take(&live, &peek), TICKET_FIRING);
}

static void test_the_window_of_an_unarmed_rule_starts_when_it_is_armed(void **state)
{
	(void)state;
	this_process.first_fabric_ns = 1;
	rule.conditions = IF_ARMED | IF_FOR;
	rule.for_ns = clock_monotonic() / 2;
	rule.armed = true;
	apply();
	assert_int_equal(trigger_take(&live, &send), TICKET_NONE);
	rule.armed = false;
	apply();
	assert_int_equal(trigger_take(&live, &send), TICKET_FIRING);
	live.armed_ns = 1;
	assert_int_equal(trigger_take(&live, &send), TICKET_NONE);
	chunk.disarmed = 1;
	assert_int_equal(trigger_take(&live, &send), TICKET_NONE);
	chunk.disarmed = 0;
	assert_int_equal(trigger_take(&live, &send), TICKET_NONE);
	chunk.switched += 2; /* disarmed and armed, with no call in between */
	assert_int_equal(trigger_take(&live, &send), TICKET_FIRING);
}

static void test_a_retried_firing_comes_before_a_batch_issued_meanwhile(void **state)
{
	(void)state;
	set_when(1, 11, 10);
	assert_int_equal(trigger_take(&live, &send), TICKET_FIRING);
	assert_int_equal(trigger_take(&live, &send), TICKET_QUIET);
	trigger_hand_back(&live, TICKET_FIRING);
	assert_false(trigger_take_spare(&chunk.spare_quiet));
	assert_int_equal(matched(), 1);
	assert_int_equal(trigger_take(&live, &send), TICKET_FIRING_AGAIN);
	assert_int_equal(fire_pattern(), BIT(8));
	assert_int_equal(matched(), 66);
}

static void *call_with_retries(void *fired)
{
	for (int i = 0; i < CALLS_PER_THREAD; i++) {
		enum ticket ticket = trigger_take(&live, &send);

		if (ticket == TICKET_QUIET && i % 3) {
			trigger_hand_back(&live, ticket);
			ticket = trigger_take(&live, &send);
		}
		if (ticket == TICKET_FIRING)
			RELAXED_ADD((int *)fired, 1);
	}
	return NULL;
}

static void test_when_fires_once_among_threads(void **state)
{
	pthread_t threads[THREADS];
	int fired = 0;

	(void)state;
	set_when(70001, 70001, 1);
	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, call_with_retries, &fired), 0);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	assert_int_equal(fired, 1);
	assert_int_equal(matched(), THREADS * CALLS_PER_THREAD);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(test_when_steps_through_its_range, reset),
		cmocka_unit_test_setup(test_times_stops_a_rule, reset),
		cmocka_unit_test_setup(test_when_ignores_retries_across_batches, reset),
		cmocka_unit_test_setup(test_chance_depends_on_seed_rank_and_rule_alone, reset),
		cmocka_unit_test_setup(test_chance_fires_at_its_rate, reset),
		cmocka_unit_test_setup(test_filtered_calls_take_no_ticket, reset),
		cmocka_unit_test_setup(test_faults_spare_probes_and_progress_reads, reset),
		cmocka_unit_test_setup(test_the_window_of_an_unarmed_rule_starts_when_it_is_armed,
				       reset),
		cmocka_unit_test_setup(test_a_retried_firing_comes_before_a_batch_issued_meanwhile,
				       reset),
		cmocka_unit_test_setup(test_when_fires_once_among_threads, reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
