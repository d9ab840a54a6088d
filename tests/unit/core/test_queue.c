#include "base/clock.h"
#include "posts.h"

#define HOUR (3600 * NS_PER_S)
#define LATE(hours) .fault.hold_ns = ((hours)*HOUR)
#define BATCH 9

/* MAKE_UP(error, context, flags, .member = ...) */
#define MAKE_UP(error, id, ...) make_up(error, (struct post){ .context = id, .flags = __VA_ARGS__ })

static struct cq_state *const cq = &cqs[0];

/* Ages what is held, so that no test sleeps or depends on its speed. */
static void pass_time(uint64_t ns)
{
	for (struct held *held = cq->ready.first; held; held = held->next)
		held->due_ns = held->due_ns > ns ? held->due_ns - ns : 0;
	for (struct held *held = cq->made_up.first; held; held = held->next)
		held->seen_ns = held->seen_ns > ns ? held->seen_ns - ns : 0;
}

/* The provider gives one completion. Returns whether the program gets it at once. */
static bool arrive_from(fi_addr_t source, uintptr_t context, uint64_t flags)
{
	struct fi_cq_tagged_entry entry = { .op_context = (void *)context, .flags = flags };

	return queue_admit(cq, (struct entries){ &entry, &source }, 1, true);
}

static bool arrive(uintptr_t context, uint64_t flags)
{
	return arrive_from(FI_ADDR_NOTAVAIL, context, flags);
}

/* The contexts that a read of @count gives, as decimal digits, or what it returns instead. */
static int64_t take(size_t count)
{
	struct fi_cq_tagged_entry entries[BATCH];
	const ssize_t result = queue_take(cq, (struct entries){ entries, NULL }, count, false);
	int64_t digits = 0;

	for (ssize_t i = 0; i < result; i++)
		digits = 10 * digits + (intptr_t)entries[i].op_context;
	return result < 0 ? result : digits;
}

/* It never loses patience by itself, however slowly the test runs. */
static void make_up(int32_t error, struct post post)
{
	struct pending_op *op = describe(post);

	op->stage = STAGE_COMPLETED;
	assert_true(queue_make_up(op, error));
	if (cq->made_up.last && cq->made_up.last->op == op) {
		cq->made_up.last->is_waiting = true;
		cq->made_up.last->seen_ns = clock_monotonic() + HOUR;
	}
}

static void an_unaltered_completion_passes_and_retires_its_post(void **state)
{
	(void)state;
	POST(1, SEND);
	assert_true(arrive(1, SEND));
	assert_retired(1, END_COMPLETED);
	assert_true(arrive(1, SEND));
	assert_int_equal(retired_count, 1);
	assert_false(cq->is_altered);
	assert_int_equal(queue_next_due(cq), NEVER);
}

static void a_held_post_is_retired_only_when_the_program_gets_it(void **state)
{
	const uint64_t start = clock_monotonic();

	(void)state;
	POST(1, SEND, LATE(1));
	assert_false(arrive(1, SEND));
	assert_in_range(queue_next_due(cq), start + HOUR, clock_monotonic() + HOUR);
	assert_int_equal(take(1), -FI_EAGAIN);
	pass_time(HOUR);
	assert_int_equal(queue_next_due(cq), 0);
	assert_int_equal(take(0), 0);
	assert_int_equal(retired_count, 0);
	assert_int_equal(take(BATCH), 1);
	assert_retired(1, END_COMPLETED);
	assert_true(queue_is_empty(cq));
}

static void a_batch_passes_up_to_its_first_held_entry_in_every_format(void **state)
{
	const size_t sizes[] = { sizeof(struct fi_cq_entry), sizeof(struct fi_cq_msg_entry),
				 sizeof(struct fi_cq_data_entry),
				 sizeof(struct fi_cq_tagged_entry) };

	(void)state;
	for (size_t format = 0; format < 4; format++) {
		const size_t size = cq->entry_size = sizes[format];
		struct fi_cq_tagged_entry given[3], taken[3];
		fi_addr_t sources[] = { 5, 6, 7 }, taken_sources[3];

		for (size_t i = 0; i < 3; i++) {
			const struct fi_cq_tagged_entry entry = {
				(void *)i, TSEND, 8, &given, 9, i
			};

			memcpy((char *)given + i * size, &entry, size);
			POST(i, TSEND, LATE(i == 1));
		}
		assert_int_equal(queue_admit(cq, (struct entries){ given, sources }, 3, true), 1);
		pass_time(HOUR);
		assert_int_equal(queue_take(cq, (struct entries){ taken, taken_sources }, 3, false),
				 2);
		assert_memory_equal(taken, (char *)given + size, 2 * size);
		assert_memory_equal(taken_sources, sources + 1, 2 * sizeof(*sources));
	}
}

static void a_peer_keeps_its_order_while_another_passes(void **state)
{
	(void)state;
	POST(1, SEND, .peer = 1, LATE(3));
	POST(2, SEND, .peer = 2);
	POST(3, SEND, .peer = 1);
	POST(4, SEND, .peer = 2, LATE(1));
	POST(5, SEND, .peer = 1, LATE(1));
	POST(6, SEND, .peer = 2);
	for (uintptr_t context = 1; context <= 6; context++)
		assert_false(arrive(context, SEND));
	assert_int_equal(take(BATCH), 2);
	pass_time(HOUR);
	assert_int_equal(take(BATCH), 46);
	assert_int_equal(retired_count, 3);
	pass_time(2 * HOUR);
	assert_int_equal(take(2), 13);
	assert_int_equal(take(2), 5);
}

static void a_receive_passes_a_held_send_of_its_peer(void **state)
{
	(void)state;
	POST(1, SEND, .peer = 1, LATE(1));
	POST(2, RECV, .peer = 1);
	arrive(1, SEND);
	arrive(2, RECV);
	assert_int_equal(take(BATCH), 2);
}

static void receives_from_anyone_are_ordered_by_their_source_if_it_is_known(void **state)
{
	(void)state;
	for (uintptr_t context = 1; context <= 4; context++)
		POST(context, RECV, .peer = ANY_PEER, LATE(context == 1));
	arrive_from(1, 1, RECV);
	arrive_from(1, 2, RECV);
	arrive_from(2, 3, RECV);
	arrive(4, RECV);
	assert_int_equal(take(BATCH), 3);
	pass_time(HOUR);
	assert_int_equal(take(BATCH), 124);
}

static void a_completion_without_a_post_waits_for_whatever_it_may_follow(void **state)
{
	(void)state;
	POST(1, SEND, .peer = 1, LATE(1));
	arrive(1, SEND);
	arrive(2, RECV);
	arrive(3, SEND);
	arrive(4, 0);
	assert_int_equal(take(BATCH), 2);
	pass_time(HOUR);
	assert_int_equal(take(BATCH), 134);
}

static void a_multi_receive_is_retired_with_its_release_which_comes_last(void **state)
{
	(void)state;
	POST(1, RECV | FI_MULTI_RECV, .peer = ANY_PEER, LATE(1));
	arrive_from(1, 1, RECV);
	arrive_from(2, 1, RECV);
	arrive_from(3, 1, RECV | FI_MULTI_RECV);
	pass_time(HOUR);
	assert_int_equal(take(2), 11);
	assert_int_equal(retired_count, 0);
	assert_int_equal(take(2), 1);
	assert_retired(1, END_COMPLETED);
}

static void a_failed_receive_keeps_its_place_and_is_retired_by_readerr(void **state)
{
	uint64_t undelivered = 0;
	struct held error;

	(void)state;
	POST(1, RECV, LATE(1));
	POST(2, RECV, .fault = { .error = FI_EIO, .undelivered = &undelivered });
	POST(3, RECV);
	assert_int_equal(undelivered, 1);
	for (uintptr_t context = 1; context <= 3; context++)
		arrive(context, RECV);
	assert_int_equal(undelivered, 0);
	pass_time(HOUR);
	assert_int_equal(queue_take_error(cq, &error), -FI_EAGAIN);
	assert_int_equal(take(BATCH), 1);
	assert_int_equal(take(BATCH), -FI_EAVAIL);
	assert_int_equal(retired[2].count, 0);
	assert_int_equal(queue_take_error(cq, &error), 1);
	assert_int_equal(error.error, FI_EIO);
	assert_retired(2, END_COMPLETED);
	assert_int_equal(take(BATCH), 3);
	assert_int_equal(queue_take_error(cq, &error), 0);
}

static void a_real_error_retires_its_post(void **state)
{
	const struct fi_cq_err_entry errors[] = {
		{ .op_context = (void *)1, .flags = TRECV, .err = FI_ENOMSG },
		{ .op_context = (void *)2, .flags = RECV, .err = FI_ETRUNC },
		{ .op_context = (void *)3, .flags = RECV, .err = FI_ECANCELED },
	};

	(void)state;
	POST(1, TRECV | FI_PEEK);
	POST(2, RECV | FI_MULTI_RECV);
	POST(3, RECV | FI_MULTI_RECV);
	for (size_t i = 0; i < 3; i++)
		queue_note_real_error(cq, &errors[i],
				      &(struct error_chunk){ .error = abs(errors[i].err) });
	assert_retired(1, END_NO_MESSAGE);
	assert_int_equal(retired[2].count, 0);
	assert_retired(3, END_COMPLETED);
}

static void a_made_up_completion_keeps_the_place_of_its_post(void **state)
{
	(void)state;
	POST(1, SEND);
	MAKE_UP(0, 2, SEND);
	POST(3, SEND);
	assert_int_equal(take(BATCH), -FI_EAGAIN);
	arrive(1, SEND);
	arrive(3, SEND);
	assert_int_equal(retired_count, 0);
	assert_int_equal(take(BATCH), 123);
	assert_retired(2, END_COMPLETED);
}

static void a_made_up_completion_does_not_wait_for_ever(void **state)
{
	(void)state;
	POST(1, SEND);
	MAKE_UP(0, 2, SEND);
	assert_in_range(queue_next_due(cq), 1, NEVER - 1);
	pass_time(HOUR + NS_PER_S);
	assert_int_equal(take(BATCH), 2);
}

static void a_made_up_completion_keeps_its_place_if_the_program_reads_late(void **state)
{
	(void)state;
	POST(1, SEND);
	MAKE_UP(0, 2, SEND);
	pass_time(HOUR + NS_PER_S);
	assert_int_not_equal(queue_next_due(cq), 0);
	arrive(1, SEND);
	assert_int_equal(take(BATCH), 12);
}

static void a_made_up_completion_does_not_wait_for_a_refused_post(void **state)
{
	struct pending_op *refused = POST(1, SEND);

	(void)state;
	MAKE_UP(0, 2, SEND);
	pending_retire(refused, END_REFUSED);
	assert_int_equal(take(BATCH), 2);
}

static void a_made_up_receive_keeps_its_place_while_a_made_up_send_waits(void **state)
{
	(void)state;
	POST(1, SEND);
	MAKE_UP(0, 2, SEND);
	MAKE_UP(0, 3, RECV);
	POST(4, RECV);
	arrive(4, RECV);
	assert_int_equal(take(BATCH), 34);
}

static void a_made_up_send_keeps_its_place_while_another_peer_completes(void **state)
{
	(void)state;
	POST(1, SEND, .peer = 1);
	MAKE_UP(0, 2, SEND, .peer = 1);
	POST(3, SEND, .peer = 2);
	arrive(3, SEND);
	assert_int_equal(take(BATCH), 3);
	arrive(1, SEND);
	assert_int_equal(take(BATCH), 12);
}

static void a_cancelled_stuck_post_fails_at_once(void **state)
{
	struct pending_op *stuck;
	struct held error;

	(void)state;
	POST(1, TSEND);
	stuck = describe((struct post){ 2, TSEND, .tag = 7, .fault.is_withheld = true });
	stuck->stage = STAGE_STUCK;
	endpoints[0].stuck_count++;
	assert_true(queue_make_up(stuck, FI_ECANCELED));
	assert_int_equal(take(BATCH), -FI_EAVAIL);
	assert_int_equal(queue_take_error(cq, &error), 1);
	assert_int_equal(error.error, FI_ECANCELED);
	assert_int_equal(error.entry.flags, TSEND);
	assert_int_equal(error.entry.tag, 7);
	assert_retired(2, END_COMPLETED);
}

static void a_full_queue_makes_up_no_more(void **state)
{
	struct pending_op *op;

	(void)state;
	for (size_t i = 0; i < MAX_HELD; i++)
		MAKE_UP(0, 1, SEND);
	op = describe((struct post){ .context = 2, .flags = SEND });
	op->stage = STAGE_COMPLETED;
	assert_false(queue_make_up(op, 0));
	assert_int_equal(take(1), 1);
	assert_true(queue_make_up(op, 0));
}

static void closing_an_endpoint_discards_only_its_own(void **state)
{
	(void)state;
	POST(1, SEND, .endpoint = 1, LATE(1));
	POST(2, SEND, LATE(1));
	POST(3, SEND, .endpoint = 1);
	POST(4, RECV | FI_MULTI_RECV, .endpoint = 1, LATE(1));
	MAKE_UP(FI_EIO, 5, SEND, .endpoint = 1);
	MAKE_UP(0, 6, SEND);
	arrive(1, SEND);
	arrive(2, SEND);
	arrive(4, RECV);
	close_endpoint(1);
	assert_int_equal(retired_count, 4);
	assert_int_equal(cq->held_count, 2);
	assert_int_equal(take(BATCH), -FI_EAGAIN);
	pass_time(HOUR);
	assert_int_equal(take(BATCH), 26);
	for (size_t context = 1; context <= 6; context++)
		assert_retired(context, context % 4 == 2 ? END_COMPLETED : END_ABANDONED);
}

static void a_shared_receive_that_is_held_ends_with_its_cq(void **state)
{
	struct fi_cq_tagged_entry entry = { .op_context = (void *)1, .flags = RECV };
	struct cq_state closing = cqs[1];

	(void)state;
	table->has_shared_receives = true;
	POST(1, RECV, .is_shared = true, LATE(1));
	assert_int_equal(queue_admit(&closing, (struct entries){ &entry, NULL }, 1, true), 0);
	queue_free(&closing);
	assert_retired(1, END_ABANDONED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(an_unaltered_completion_passes_and_retires_its_post),
		TEST(a_held_post_is_retired_only_when_the_program_gets_it),
		TEST(a_batch_passes_up_to_its_first_held_entry_in_every_format),
		TEST(a_peer_keeps_its_order_while_another_passes),
		TEST(a_receive_passes_a_held_send_of_its_peer),
		TEST(receives_from_anyone_are_ordered_by_their_source_if_it_is_known),
		TEST(a_completion_without_a_post_waits_for_whatever_it_may_follow),
		TEST(a_multi_receive_is_retired_with_its_release_which_comes_last),
		TEST(a_failed_receive_keeps_its_place_and_is_retired_by_readerr),
		TEST(a_real_error_retires_its_post),
		TEST(a_made_up_completion_keeps_the_place_of_its_post),
		TEST(a_made_up_completion_does_not_wait_for_ever),
		TEST(a_made_up_completion_keeps_its_place_if_the_program_reads_late),
		TEST(a_made_up_completion_does_not_wait_for_a_refused_post),
		TEST(a_made_up_receive_keeps_its_place_while_a_made_up_send_waits),
		TEST(a_made_up_send_keeps_its_place_while_another_peer_completes),
		TEST(a_cancelled_stuck_post_fails_at_once),
		TEST(a_full_queue_makes_up_no_more),
		TEST(closing_an_endpoint_discards_only_its_own),
		TEST(a_shared_receive_that_is_held_ends_with_its_cq),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
