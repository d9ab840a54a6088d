#include "posts.h"

static struct pending_op *match(uintptr_t context, uint64_t flags)
{
	return pending_match(&cqs[0], (void *)context, flags, NULL);
}

static struct pending_op *match_tag(uintptr_t context, uint64_t tag)
{
	return pending_match(&cqs[0], (void *)context, TRECV, &tag);
}

/* @found must be @expected, which then ends. */
#define assert_ends(found, expected)                     \
	do {                                             \
		assert_ptr_equal(found, expected);       \
		pending_retire(expected, END_COMPLETED); \
	} while (0)

static void a_post_is_found_by_context_and_cq(void **state)
{
	struct pending_op *first = POST(1, SEND), *second = POST(2, SEND);
	struct pending_op *elsewhere = POST(1, SEND, .cq = 1);

	(void)state;
	assert_null(match(3, SEND));
	assert_null(pending_match(&cqs[1], (void *)2, SEND, NULL));
	assert_ends(match(2, SEND), second);
	assert_ends(match(1, SEND), first);
	assert_null(match(1, SEND));
	assert_ends(pending_match(&cqs[1], (void *)1, SEND, NULL), elsewhere);
}

static void only_flags_that_contradict_rule_a_post_out(void **state)
{
	struct pending_op *op = POST(1, TSEND);

	(void)state;
	assert_ptr_equal(match(1, 0), op);
	assert_ptr_equal(match(1, FI_SEND), op);
	assert_ptr_equal(match(1, FI_TAGGED), op);
	assert_null(match(1, TRECV));
	assert_null(match(1, SEND));
}

static void a_remote_write_uses_up_only_a_receive_with_its_context(void **state)
{
	const uint64_t flags = FI_RMA | FI_REMOTE_WRITE | FI_REMOTE_CQ_DATA;
	struct pending_op *receive = POST(1, RECV);

	(void)state;
	POST(0, RECV);
	POST(2, FI_RMA | FI_WRITE);
	assert_ptr_equal(match(1, flags), receive);
	assert_null(match(0, flags));
	assert_null(match(2, flags));
}

/* The last is posted when the first has left its place free. */
static void repeated_and_null_contexts_end_oldest_first(void **state)
{
	const uint64_t kinds[] = { SEND, RECV, TSEND, TRECV };

	(void)state;
	for (size_t i = 0; i < 8; i++) {
		const uintptr_t context = i / 4;
		const uint64_t flags = kinds[i % 4], tag = 0;
		struct pending_op *ops[4];

		for (size_t j = 0; j < 3; j++)
			ops[j] = POST(context, flags);
		for (size_t j = 0; j < 4; j++) {
			assert_ends(pending_match(&cqs[0], (void *)context, flags, &tag), ops[j]);
			if (!j)
				ops[3] = POST(context, flags);
		}
		assert_null(match(context, flags));
	}
}

static void twins_are_told_apart_by_direction_and_family(void **state)
{
	const uint64_t kinds[] = {
		RECV, SEND, TRECV, TSEND, FI_RMA | FI_READ, FI_ATOMIC | FI_WRITE
	};
	struct pending_op *ops[6];

	(void)state;
	for (size_t i = 0; i < 6; i++)
		ops[i] = POST(0, kinds[i]);
	assert_ptr_equal(match(0, 0), ops[0]);
	for (size_t i = 6; i--;) {
		assert_ends(match(0, kinds[i]), ops[i]);
		assert_null(match(0, kinds[i]));
	}
}

static void twins_are_told_apart_by_tag_and_ignore_mask(void **state)
{
	struct pending_op *one = POST(0, TRECV, .tag = 1), *two = POST(0, TRECV, .tag = 2);
	struct pending_op *wide = POST(0, TRECV, .tag = 0x1f, .ignore = 0xf);
	struct pending_op *exact = POST(0, TRECV, .tag = 0x12);
	struct pending_op *any = POST(0, TRECV, .ignore = UINT64_MAX);

	(void)state;
	assert_ptr_equal(match_tag(0, 0x99), any);
	assert_ends(match_tag(0, 0x12), wide);
	assert_ends(match_tag(0, 0x12), exact);
	assert_ends(match_tag(0, 2), two);
	assert_ends(match_tag(0, 2), any);
	assert_ends(match_tag(0, 1), one);
}

static void twins_with_one_mask_are_found_by_the_other_bits(void **state)
{
	struct pending_op *ops[4];

	(void)state;
	for (size_t i = 0; i < 4; i++)
		ops[i] = POST(0, TRECV, .tag = i << 8 | 0x55, .ignore = 0xff);
	for (size_t i = 4; i--;)
		assert_ends(match_tag(0, i << 8 | 0xaa), ops[i]);
}

/* Some providers leave the tag out of an error entry. */
static void a_tag_that_fits_none_still_ends_a_receive(void **state)
{
	struct pending_op *first = POST(1, TRECV, .tag = 1), *second = POST(1, TRECV, .tag = 2);

	(void)state;
	assert_ends(match_tag(1, 0), first);
	assert_ends(match_tag(1, 0), second);
	assert_null(match_tag(1, 0));
}

static void without_tags_in_the_format_the_oldest_receive_ends(void **state)
{
	struct pending_op *ops[3];

	(void)state;
	cqs[0].entry_size = sizeof(struct fi_cq_msg_entry);
	for (size_t i = 0; i < 3; i++)
		ops[i] = POST(0, TRECV, .tag = 3 - i);
	for (size_t i = 0; i < 3; i++)
		assert_ends(match(0, TRECV), ops[i]);
}

static void a_shared_receive_completes_on_any_cq(void **state)
{
	struct pending_op *shared = POST(1, RECV, .is_shared = true), *own = POST(1, RECV);

	(void)state;
	table->has_shared_receives = true;
	assert_ptr_equal(pending_match(&cqs[1], (void *)1, RECV, NULL), shared);
	assert_ends(match(1, RECV), own);
	assert_ends(match(1, RECV), shared);
}

static void a_multi_receive_ends_only_with_its_release(void **state)
{
	const struct pending_op *buffer = POST(1, RECV | FI_MULTI_RECV);

	(void)state;
	assert_ptr_equal(match(1, RECV), buffer);
	assert_false(pending_ends_with(buffer, RECV));
	assert_true(pending_ends_with(buffer, RECV | FI_MULTI_RECV));
	assert_true(pending_ends_with(POST(2, RECV), RECV));
}

/* fi_cq(3) allows a release in an entry of its own, with no other flag. */
static void a_bare_release_is_not_taken_for_an_older_send(void **state)
{
	const struct pending_op *buffer;

	(void)state;
	POST(0, SEND);
	buffer = POST(0, RECV | FI_MULTI_RECV);
	assert_ptr_equal(match(0, FI_MULTI_RECV), buffer);
}

static void growth_keeps_every_post_and_the_order_of_twins(void **state)
{
	static struct pending_op *unique[MAX_CONTEXTS], *twins[MAX_CONTEXTS];
	const uint32_t first_bits = table->bucket_bits;
	uint32_t capacity;

	(void)state;
	for (size_t i = 1; i < MAX_CONTEXTS; i++) {
		unique[i] = POST(i, SEND);
		twins[i] = POST(0, TRECV, .tag = i % 7);
	}
	assert_true(table->bucket_bits > first_bits);
	for (size_t i = 1; i < MAX_CONTEXTS; i++) {
		assert_ends(match(MAX_CONTEXTS - i, SEND), unique[MAX_CONTEXTS - i]);
		assert_ends(match_tag(0, i % 7), twins[i]);
	}
	capacity = table->capacity;
	for (size_t i = 0; i < capacity; i++)
		POST(i % MAX_CONTEXTS, RECV);
	assert_int_equal(table->capacity, capacity);
}

static void a_reused_record_has_another_sequence(void **state)
{
	struct pending_op *op = POST(1, SEND);
	const uint64_t sequence = op->sequence;

	(void)state;
	pending_retire(op, END_REFUSED);
	assert_retired(1, END_REFUSED);
	assert_int_equal(op->sequence, 0);
	assert_ptr_equal(POST(1, SEND), op);
	assert_true(op->sequence > sequence);
}

static void a_completed_post_is_not_matched_again_nor_retired_yet(void **state)
{
	struct pending_op *first = POST(1, SEND), *second = POST(1, SEND);

	(void)state;
	pending_complete(first);
	assert_int_equal(retired_count, 0);
	assert_ends(match(1, SEND), second);
	assert_null(match(1, SEND));
	assert_ptr_equal(endpoints[0].ops, first);
}

/* The contexts on an endpoint's list, as decimal digits. */
static uintptr_t listed(size_t endpoint)
{
	uintptr_t digits = 0;

	for (const struct pending_op *op = endpoints[endpoint].ops; op; op = op->sibling)
		digits = 10 * digits + (uintptr_t)op->context;
	return digits;
}

static void each_endpoint_lists_its_own_posts_newest_first(void **state)
{
	struct pending_op *ops[10];

	(void)state;
	for (size_t i = 1; i < 10; i++)
		ops[i] = POST(i, SEND, .endpoint = i % 2);
	assert_int_equal(listed(0), 8642);
	assert_int_equal(listed(1), 97531);
	for (size_t i = 1; i < 10; i += 4)
		pending_retire(ops[i], END_COMPLETED);
	assert_int_equal(listed(1), 73);
	close_endpoint(1);
	assert_int_equal(listed(1), 0);
	assert_retired(3, END_ABANDONED);
	assert_retired(5, END_COMPLETED);
	assert_null(match(7, SEND));
	assert_int_equal(listed(0), 8642);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_post_is_found_by_context_and_cq),
		TEST(only_flags_that_contradict_rule_a_post_out),
		TEST(a_remote_write_uses_up_only_a_receive_with_its_context),
		TEST(repeated_and_null_contexts_end_oldest_first),
		TEST(twins_are_told_apart_by_direction_and_family),
		TEST(twins_are_told_apart_by_tag_and_ignore_mask),
		TEST(twins_with_one_mask_are_found_by_the_other_bits),
		TEST(a_tag_that_fits_none_still_ends_a_receive),
		TEST(without_tags_in_the_format_the_oldest_receive_ends),
		TEST(a_shared_receive_completes_on_any_cq),
		TEST(a_multi_receive_ends_only_with_its_release),
		TEST(a_bare_release_is_not_taken_for_an_older_send),
		TEST(growth_keeps_every_post_and_the_order_of_twins),
		TEST(a_reused_record_has_another_sequence),
		TEST(a_completed_post_is_not_matched_again_nor_retired_yet),
		TEST(each_endpoint_lists_its_own_posts_newest_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
