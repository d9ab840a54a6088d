#include "../unit.h"
#include "ops/rows.h"
#include "output/line.h"

#define PREFIX "12.000345 rank=3 pid=41 tid=42 "

static const char *line_of(struct event event)
{
	static char buffer[LINE_MAX_BYTES];
	const struct event_shape shape = event_shape_of(event.op);
	struct text text = TEXT_IN(buffer);

	event.time_ns = 12000345678;
	event.tid = 42;
	fields_resolve(event.op, event.values, event.result);
	line_format(&text, &event, &shape, 3, 41);
	assert_memory_equal(buffer, PREFIX, strlen(PREFIX));
	return text_string(&text) + strlen(PREFIX);
}

#define LINE(...) line_of((struct event){ __VA_ARGS__ })

static void test_a_fault_is_named_and_marked(void **state)
{
	(void)state;
	assert_string_equal(LINE(.op = OP_tagged_send, .result = -FI_EIO, .marks = MARK_INJECTED,
				 .values = { 0x10, 100, 1, 0x2a, 0x20 }),
			    "fi_tsend(fid=0x10, len=100, peer=1, tag=0x2a, context=0x20)"
			    " = -FI_EIO INJECTED\n");
}

static void test_a_run_of_retries_says_its_length(void **state)
{
	(void)state;
	assert_string_equal(LINE(.op = OP_cq_read, .result = -FI_EAGAIN, .repeats = 7508,
				 .values = { 0x10, 8 }),
			    "fi_cq_read(fid=0x10, count=8) = -FI_EAGAIN (7508 times)\n");
}

static void test_flags_are_spelled_as_in_the_headers(void **state)
{
	const uint64_t flags = FI_MULTI_RECV | FI_PEEK | FI_COMPLETION | FI_MATCH_COMPLETE |
			       FI_PEER | FI_HMEM | FI_CLAIM | BIT(63);

	(void)state;
	assert_string_equal(
		LINE(.op = OP_msg_recvmsg, .values = { 1, 0, FI_ADDR_UNSPEC, 0, flags }),
		"fi_recvmsg(fid=0x1, len=0, peer=any, context=0x0, flags=FI_MULTI_RECV|"
		"FI_PEEK|FI_COMPLETION|FI_MATCH_COMPLETE|FI_PEER|FI_HMEM|FI_CLAIM|"
		"0x8000000000000000) = 0\n");
	assert_string_equal(
		LINE(.op = OP_setup_ep_bind,
		     .values = { 1, 2, FI_CLASS_CQ, FI_SEND | FI_SELECTIVE_COMPLETION }),
		"fi_ep_bind(fid=0x1, with=0x2, class=FI_CLASS_CQ, "
		"flags=FI_SEND|FI_SELECTIVE_COMPLETION) = 0\n");
}

static void test_an_atomic_shows_its_op_and_type(void **state)
{
	(void)state;
	assert_string_equal(
		LINE(.op = OP_setup_query_atomic,
		     .values = { 1, atomic_field(FI_LONG_DOUBLE, FI_MSWAP) }),
		"fi_query_atomic(fid=0x1, op=FI_MSWAP:FI_LONG_DOUBLE, flags=0x0) = 0\n");
}

static void test_text_is_copied_and_escaped(void **state)
{
	(void)state;
	assert_string_equal(
		LINE(.op = OP_getinfo, .values = { FI_VERSION(1, 17), FI_TAGGED | FI_DIRECTED_RECV,
						   FI_EP_RDM, 0, (uintptr_t) "tcp;\n" }),
		"fi_getinfo(version=1.17, caps=FI_TAGGED|FI_DIRECTED_RECV, "
		"type=FI_EP_RDM, flags=0x0, provider=tcp;\\x0a) = 0\n");
}

static void test_an_output_shows_only_after_success(void **state)
{
	const uintptr_t opened = 0x99;

	(void)state;
	assert_string_equal(LINE(.op = OP_setup_poll_open, .values = { 1, (uintptr_t)&opened }),
			    "fi_poll_open(fid=0x1, opened=0x99) = 0\n");
	assert_string_equal(LINE(.op = OP_setup_poll_open, .result = -9999, .values = { 1, 8 }),
			    "fi_poll_open(fid=0x1) = -9999\n");
}

static void test_error_numbers_keep_their_sign(void **state)
{
	const int named = -FI_ETRUNC, unnamed = INT32_MIN, minus_one = -1;

	(void)state;
	assert_string_equal(
		LINE(.op = OP_cq_readerr, .result = 1,
		     .values = { 1, 0, (uintptr_t)&named, (uintptr_t)&minus_one }),
		"fi_cq_readerr(fid=0x1, flags=0x0, err=-FI_ETRUNC, prov_errno=-1) = 1\n");
	assert_string_equal(
		LINE(.op = OP_eq_readerr, .result = 48, .values = { 1, 0, 0, (uintptr_t)&unnamed }),
		"fi_eq_readerr(fid=0x1, flags=0x0, err=-2147483648) = 48\n");
}

static void test_an_event_that_is_too_short_has_no_fid(void **state)
{
	const uint32_t event = FI_NOTIFY, payload = 5;

	(void)state;
	assert_string_equal(LINE(.op = OP_eq_read, .result = 4,
				 .values = { 1, 4, 0, (uintptr_t)&event, (uintptr_t)&payload }),
			    "fi_eq_read(fid=0x1, size=4, flags=0x0, event=FI_NOTIFY) = 4\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_fault_is_named_and_marked),
		cmocka_unit_test(test_a_run_of_retries_says_its_length),
		cmocka_unit_test(test_flags_are_spelled_as_in_the_headers),
		cmocka_unit_test(test_an_atomic_shows_its_op_and_type),
		cmocka_unit_test(test_text_is_copied_and_escaped),
		cmocka_unit_test(test_an_output_shows_only_after_success),
		cmocka_unit_test(test_error_numbers_keep_their_sign),
		cmocka_unit_test(test_an_event_that_is_too_short_has_no_fid),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
