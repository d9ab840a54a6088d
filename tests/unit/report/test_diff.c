/* The thresholds and the matching of `lfi diff`, on made-up jobs. */
#include <rdma/fi_errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/diff/compare.h"
#include "cli/diff/report.h"
#include "results/reader/finish.h"
#include "sample.h"

#define MS NS_PER_MS
#define NO_RANK (-1)
#define FRAME(address) ((uint64_t)1 << FRAME_ADDRESS_BITS | (address))

struct made_site {
	uint64_t line; /* also its address; from 1000 on, it has no name */
	uint64_t waiting_ms;
};

struct made_process {
	const char *program;
	int32_t rank;
	uint32_t ranks;
	uint32_t flags;
	uint64_t start_ticks;
	uint64_t wall_ms;
	uint64_t start_up_ms; /* a multiple of 100 */
	uint64_t waiting_ms;
	bool waits_at_start;
	uint64_t sends;
	uint64_t size;
	uint32_t stride; /* it sends to the rank that far on */
	uint64_t polls;
	uint64_t errors;
	uint8_t build;
	struct made_site sites[2];
};

static union sample sample;
static struct job jobs[SIDE_COUNT];

static const struct location *locate(const struct code_address *code)
{
	static struct source_frame frames[1000];
	static struct location locations[1000], unknown;

	if (code->address >= ARRAY_SIZE(frames))
		return &unknown;
	frames[code->address] = (struct source_frame){ "solve", "a.c", (uint32_t)code->address };
	locations[code->address] =
		(struct location){ .frames = &frames[code->address], .frame_count = 1 };
	return &locations[code->address];
}

static void add_profile(const struct made_process *made)
{
	const struct thread_chunk thread = { .waiting_ns = made->waiting_ms * MS,
					     .bucket_ns = 100 * MS };
	const struct module_chunk module = { .index = 1,
					     .build_id_size = 1,
					     .build_id = { made->build } };
	struct timeline_bucket buckets[TIMELINE_BUCKETS] = { 0 };

	buckets[made->start_up_ms / 100].messages = 1;
	buckets[0].waiting_ns = made->waits_at_start ? thread.waiting_ns : 0;
	sample_chunk(&sample, CHUNK_THREAD, &thread, sizeof(thread), buckets, sizeof(buckets));
	sample_chunk(&sample, CHUNK_MODULE, &module, sizeof(module), "/bin/app", 9);
	for (uint32_t i = 0; i < ARRAY_SIZE(made->sites) && made->sites[i].line; i++) {
		const struct stack_chunk stack = { .index = i + 1,
						   .frame_count = 1,
						   .waiting_ns = made->sites[i].waiting_ms * MS };
		const uint64_t frame = FRAME(made->sites[i].line);

		sample_chunk(&sample, CHUNK_STACK, &stack, sizeof(stack), &frame, sizeof(frame));
	}
}

static void add_peer(const struct made_process *made)
{
	const struct peer_chunk peer = { .peer_map = 1, .messages = { made->sends } };
	char address[16];

	snprintf(address, sizeof(address), "at %d", made->rank);
	sample_chunk(&sample, CHUNK_NAME, &(struct name_chunk){ 0 }, sizeof(struct name_chunk),
		     address, strlen(address) + 1);
	snprintf(address, sizeof(address), "at %u",
		 ((uint32_t)made->rank + made->stride) % made->ranks);
	sample_chunk(&sample, CHUNK_PEER, &peer, sizeof(peer), address, strlen(address) + 1);
}

static void add(enum side side, struct made_process made)
{
	static int32_t pid;

	sample_start(&sample, (struct sample_process){ .program = made.program,
						       .pid = ++pid,
						       .rank = made.rank,
						       .flags = RESULT_EXITED | made.flags });
	sample.header.job_size = made.ranks;
	sample.header.start_ticks = made.start_ticks;
	sample.header.opened_ns = NS_PER_S;
	sample.header.exited_ns = NS_PER_S + (made.wall_ms ?: 10000) * MS;
	sample_chunk(&sample, CHUNK_LINEAGE, &(struct lineage_chunk){ 0 },
		     sizeof(struct lineage_chunk), "job", 4);
	sample_channel(&sample, 0, "tcp", "rdm");
	sample_calls(&sample, (struct sample_calls){ .op = OP_setup_domain, .ok = 1 });
	sample_calls(&sample, (struct sample_calls){ .op = OP_cq_read, .again = made.polls });
	sample_calls(&sample, (struct sample_calls){ .op = OP_tagged_send,
						     .ok = made.sends ?: 1000,
						     .size = made.size ?: 100,
						     .again = made.polls });
	if (made.errors)
		sample_chunk(&sample, CHUNK_ERROR,
			     &(struct error_chunk){ .op = OP_tagged_send,
						    .op_name = "fi_tsend",
						    .error = FI_EIO,
						    .count = made.errors },
			     sizeof(struct error_chunk), "", 0);
	if (made.stride)
		add_peer(&made);
	add_profile(&made);
	sample_read(&jobs[side], &sample);
}

/* Ranks from @slow on, @slow_count of them, wait 100 ms, and the rest as @made says. */
static void add_job(enum side side, struct made_process made, int32_t slow, int32_t slow_count)
{
	for (int32_t rank = 0; rank < (int32_t)made.ranks; rank++) {
		struct made_process own = made;

		own.rank = rank;
		own.waiting_ms = rank >= slow && rank < slow + slow_count ? 100 : made.waiting_ms;
		add(side, own);
	}
}

static const char *diff(void)
{
	static struct page page;
	struct comparison comparison = { 0 };

	free(page.text.start);
	page = (struct page){ 0 };
	for_each_side(side) {
		jobs[side].locate = locate;
		job_finish(&jobs[side]);
		comparison.runs[side] = (struct diff_run){ .path = "run", .job = &jobs[side] };
	}
	assert_true(compare_runs(&comparison));
	assert_true(comparison_print(&page, &comparison));
	comparison_free(&comparison);
	for_each_side(side)
		job_free(&jobs[side]);
	return text_string(&page.text);
}

#define MADE(...) ((struct made_process){ __VA_ARGS__ })

static const char *diff_of(struct made_process a, struct made_process b)
{
	add(SIDE_A, a);
	add(SIDE_B, b);
	return diff();
}

static void test_a_time_needs_a_tenth_and_250_ms(void **state)
{
	(void)state;
	assert_contains(diff_of(MADE(.wall_ms = 10000), MADE(.wall_ms = 10990, .polls = 999999)),
			"nothing stands out; the traffic is the same note: B takes 990 ms longer");
	assert_contains(diff_of(MADE(.wall_ms = 10000), MADE(.wall_ms = 11000)),
			"B takes 1 s longer: 11 s, against 10 s in A");
	assert_contains(diff_of(MADE(.wall_ms = 350), MADE(.wall_ms = 100)),
			"A takes 250 ms longer");
	assert_contains(
		diff_of(MADE(.wall_ms = 100), MADE(.wall_ms = 340)),
		"nothing stands out; the traffic is the same note: B takes 240 ms longer, but");
}

static void test_start_up_is_noise_only_up_to_a_point(void **state)
{
	const struct made_process quick = { .wall_ms = 1000, .start_up_ms = 200 };

	(void)state;
	assert_contains(
		diff_of(quick, MADE(.wall_ms = 4900, .start_up_ms = 3200)),
		"nothing stands out; the traffic is the same note: B takes 3.9 s longer, but mostly before");
	assert_contains(diff_of(quick, MADE(.wall_ms = 5000, .start_up_ms = 3200)),
			"! B takes 4 s longer");
	assert_contains(diff_of(quick, MADE(.wall_ms = 1300, .start_up_ms = 200)),
			"! B takes 300 ms longer");
	assert_contains(diff_of(MADE(.wall_ms = 3000, .start_up_ms = 2200),
				MADE(.wall_ms = 3000, .start_up_ms = 200)),
			"! B takes 2 s longer after the first message");
	assert_contains(
		diff_of(quick, MADE(.wall_ms = 7000, .start_up_ms = 6200)),
		"! B takes 6 s longer: 7 s, against 1 s in A; most of that is before the first");
	assert_contains(
		diff_of(quick, MADE(.wall_ms = 3000, .start_up_ms = 2200, .waiting_ms = 2000,
				    .waits_at_start = true, .sites = { { 1, 2000 } })),
		"nothing stands out");
}

static void test_the_slow_rank_is_named_in_either_run(void **state)
{
	(void)state;
	for (uint32_t ranks = 2; ranks <= 5; ranks++) {
		for_each_side(bad) {
			add_job(bad, MADE(.ranks = ranks, .wall_ms = 12000, .waiting_ms = 2100), 1,
				1);
			add_job(other_side(bad), MADE(.ranks = ranks, .waiting_ms = 100), 0, 0);
			assert_contains(diff(), bad == SIDE_A
							? "is the same ! rank 1 is slow in A"
							: "is the same ! rank 1 is slow in B");
		}
	}
}

static void test_a_rank_is_not_slow_if_it_was_so_before_or_only_waits_less(void **state)
{
	const struct made_process job = { .ranks = 4, .waiting_ms = 5000 };
	const char *text;

	(void)state;
	add_job(SIDE_A, job, 3, 1);
	add_job(SIDE_B, job, 3, 1);
	assert_contains(diff(), "nothing stands out");
	add_job(SIDE_A, job, 3, 1);
	add_job(SIDE_B, job, 0, 1);
	text = diff();
	assert_contains(text, "rank 3 is slow in A");
	assert_contains(text, "rank 0 is slow in B");
	add_job(SIDE_A, MADE(.ranks = 4, .waiting_ms = 100), 0, 0);
	add_job(SIDE_B, MADE(.ranks = 4, .wall_ms = 12000, .waiting_ms = 2100), 0, 0);
	text = diff();
	assert_lacks(text, "slow");
	assert_contains(text, "ranks 0..3 wait longer in B: 2.1 s on average, against 100 ms in A");
}

static void test_most_ranks_may_be_slow(void **state)
{
	(void)state;
	add_job(SIDE_A, MADE(.ranks = 4, .waiting_ms = 100), 0, 0);
	add_job(SIDE_B, MADE(.ranks = 4, .wall_ms = 12000, .waiting_ms = 2100), 1, 3);
	assert_contains(
		diff(),
		"! ranks 1..3 are slow in B: they wait 100 ms, while the other waits 2.1 s");
}

static void test_a_lost_file_hides_no_slow_rank_and_is_no_traffic(void **state)
{
	(void)state;
	for (int is_damaged = 0; is_damaged <= 1; is_damaged++) {
		add_job(SIDE_A, MADE(.ranks = 4, .waiting_ms = 100), 0, 0);
		for (int32_t rank = 1; rank < 4; rank++)
			add(SIDE_B, MADE(.rank = rank, .ranks = 4, .wall_ms = 12000,
					 .waiting_ms = rank == 2 ? 100 : 2100));
		if (is_damaged)
			job_skip(&jobs[SIDE_B], "0.lfi", "it is truncated");
		assert_contains(
			diff(),
			is_damaged
				? "the traffic is the same ! rank 2 is slow in B"
				: "the traffic is the same ! only A has results of rank 0 ! rank 2 is slow in B");
	}
}

static void test_as_much_traffic_to_other_ranks_is_not_the_same(void **state)
{
	const struct made_process ring = { .ranks = 5, .sends = 100, .stride = 1 };
	static const char *const expected[] = {
		"nothing stands out; the traffic is the same",
		"nothing stands out; the traffic is about the same",
		"1 change stands out ! 40% of the messages of B go between other ranks than in A",
	};

	(void)state;
	for (int32_t strays = 0; strays < 3; strays++) {
		add_job(SIDE_A, ring, 0, 0);
		for (int32_t rank = 0; rank < 5; rank++)
			add(SIDE_B, MADE(.rank = rank, .ranks = 5, .sends = 100,
					 .stride = rank < strays ? 2 : 1));
		assert_contains(diff(), expected[strays]);
	}
}

static void test_2000_ranks_take_a_few_lines(void **state)
{
	const char *text;
	size_t lines = 0;

	(void)state;
	add_job(SIDE_A, MADE(.ranks = 2000, .waiting_ms = 100), 0, 0);
	add_job(SIDE_B, MADE(.ranks = 2000, .wall_ms = 12000, .waiting_ms = 2100), 1200, 64);
	text = diff();
	assert_contains(text, "ranks 1200..1263 are slow in B: they wait 100 ms, while the others "
			      "wait 2.1 s (100 ms in A)");
	assert_contains(text, "and 1,992 more");
	for (; *text; text++)
		lines += *text == '\n';
	assert_in_range(lines, 10, 40);
}

static void test_traffic_needs_5_percent_and_sizes_a_tenth(void **state)
{
	(void)state;
	assert_contains(diff_of(MADE(.sends = 1000), MADE(.sends = 1049)),
			"nothing stands out; the traffic is about the same");
	assert_contains(diff_of(MADE(.sends = 1000), MADE(.sends = 1050)), "B sends more: 102 KiB");
	assert_contains(diff_of(MADE(.sends = 4000, .size = 25), MADE(.sends = 1000, .size = 100)),
			"A sends more often");
	add_job(SIDE_A, MADE(.ranks = 2, .size = 1000), 0, 0);
	add(SIDE_B, MADE(.rank = 0, .size = 1900));
	add(SIDE_B, MADE(.rank = 1, .size = 100));
	assert_contains(diff(), "! rank 1 sends more in A: 976 KiB, against 97.6 KiB in B ! rank 0 "
				"sends more in B: 1.8 MiB, against 976 KiB in A ! 50% of");
}

static void test_processes_without_ranks_match_by_program_and_start(void **state)
{
	(void)state;
	add(SIDE_A, MADE(.program = "server", .rank = NO_RANK, .start_ticks = 1, .sends = 10));
	add(SIDE_A, MADE(.program = "client", .rank = NO_RANK, .start_ticks = 2, .sends = 200));
	add(SIDE_A, MADE(.program = "client", .rank = NO_RANK, .start_ticks = 3, .sends = 3000));
	add(SIDE_B, MADE(.program = "client", .rank = NO_RANK, .start_ticks = 12, .sends = 3000));
	add(SIDE_B, MADE(.program = "client", .rank = NO_RANK, .start_ticks = 11, .sends = 200));
	add(SIDE_B, MADE(.program = "server", .rank = NO_RANK, .start_ticks = 13, .sends = 10));
	assert_contains(diff(), "nothing stands out; the traffic is the same");
}

static void test_ranks_are_missing_unless_a_rule_picked_them(void **state)
{
	(void)state;
	add_job(SIDE_A, MADE(.ranks = 4), 0, 0);
	add_job(SIDE_B, MADE(.ranks = 8), 0, 0);
	assert_contains(diff(), "! B has 8 ranks, and A has 4");
	add_job(SIDE_A, MADE(.ranks = 4), 0, 0);
	add(SIDE_B, MADE(.rank = 1, .ranks = 4));
	assert_contains(diff(), "! only A has results of ranks 0, 2, 3");
	add_job(SIDE_A, MADE(.ranks = 4), 0, 0);
	add_job(SIDE_B, MADE(.ranks = 4), 0, 0);
	add(SIDE_B, MADE(.rank = 1, .ranks = 4));
	assert_contains(diff(), "! B has more processes as rank 1");
	add_job(SIDE_A, MADE(.ranks = 4), 0, 0);
	add(SIDE_B, MADE(.rank = 1, .ranks = 4, .flags = RESULT_PICKED));
	assert_contains(diff(),
			"nothing stands out; the traffic is the same note: B has no results");
}

static void test_sites_match_across_a_rebuild(void **state)
{
	const struct made_process before = { .sites = { { 10, 4000 }, { 12, 1000 } } };

	(void)state;
	assert_contains(diff_of(before, MADE(.build = 1, .sites = { { 12, 4000 }, { 14, 1000 } })),
			"nothing stands out");
	assert_contains(
		diff_of(before, MADE(.build = 1, .sites = { { 12, 4000 }, { 14, 3000 } })),
		"B waits 2 s longer per process in other calls from solve (a.c:14), was a.c:12");
	assert_contains(diff_of(before, MADE(.build = 1, .sites = { { 30, 5000 } })),
			"nothing stands out");
	assert_contains(
		diff_of(MADE(.build = 1, .sites = { { 2000, 4000 }, { 3000, 1000 } }), before),
		"nothing stands out");
	assert_contains(diff_of(before, MADE(.sites = { { 12, 1000 }, { 14, 4000 } })),
			"2 changes stand out");
}

static void test_an_error_is_new_or_twice_as_frequent(void **state)
{
	(void)state;
	assert_contains(diff_of(MADE(.errors = 0), MADE(.errors = 1)),
			"! only in B, fi_tsend failed with FI_EIO in rank 0");
	assert_contains(diff_of(MADE(.errors = 1), MADE(.errors = 10)), "nothing stands out");
	assert_contains(diff_of(MADE(.errors = 100), MADE(.errors = 199)), "nothing stands out");
	assert_contains(diff_of(MADE(.errors = 200), MADE(.errors = 100)),
			"! A has the error fi_tsend FI_EIO 200 times, against 100 in B");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_time_needs_a_tenth_and_250_ms),
		cmocka_unit_test(test_start_up_is_noise_only_up_to_a_point),
		cmocka_unit_test(test_the_slow_rank_is_named_in_either_run),
		cmocka_unit_test(test_a_rank_is_not_slow_if_it_was_so_before_or_only_waits_less),
		cmocka_unit_test(test_most_ranks_may_be_slow),
		cmocka_unit_test(test_a_lost_file_hides_no_slow_rank_and_is_no_traffic),
		cmocka_unit_test(test_as_much_traffic_to_other_ranks_is_not_the_same),
		cmocka_unit_test(test_2000_ranks_take_a_few_lines),
		cmocka_unit_test(test_traffic_needs_5_percent_and_sizes_a_tenth),
		cmocka_unit_test(test_processes_without_ranks_match_by_program_and_start),
		cmocka_unit_test(test_ranks_are_missing_unless_a_rule_picked_them),
		cmocka_unit_test(test_sites_match_across_a_rebuild),
		cmocka_unit_test(test_an_error_is_new_or_twice_as_frequent),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
