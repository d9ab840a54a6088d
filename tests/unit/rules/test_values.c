/* What the values of keys come to. */
#include <rdma/fi_errno.h>
#include <signal.h>
#include <stdio.h>

#include "actions/validate/checks.h"
#include "rules/op_names.h"
#include "rules/selectors.h"
#include "support.h"

/* The rule "* * * @rest", without its strings. */
static struct rule rule_with(const char *rest)
{
	char line[256];

	snprintf(line, sizeof(line), "* * * %s", rest);
	struct config config = parse_valid("f", line);
	const struct rule rule = config.rules[0];

	config_free(&config);
	return rule;
}

static void assert_selects(const char *rest, const char *names)
{
	const struct rule rule = rule_with(rest);

	assert_ops(&rule.ops, names);
}

static void assert_range(struct range range, uint64_t first, uint64_t last)
{
	assert_int_equal(range.first, first);
	assert_int_equal(range.last, last);
}

static void test_when_follows_the_grammar_of_strace(void **state)
{
	static const struct {
		const char *rest;
		uint64_t first, last, step;
	} cases[] = {
		{ "msg", 1, UINT64_MAX, 1 },
		{ "msg when=100", 100, 100, 1 },
		{ "msg when=3+", 3, UINT64_MAX, 1 },
		{ "msg when=3+2", 3, UINT64_MAX, 2 },
		{ "msg when=3..9", 3, 9, 1 },
		{ "msg when=3..9+", 3, 9, 1 },
		{ "msg when=3..9+2", 3, 9, 2 },
		{ "msg when=010", 10, 10, 1 },
		{ "msg when=18446744073709551615", UINT64_MAX, UINT64_MAX, 1 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct rule rule = rule_with(cases[i].rest);

		assert_range(rule.when, cases[i].first, cases[i].last);
		assert_int_equal(rule.when_step, cases[i].step);
	}
}

static void test_sizes_are_powers_of_1024_and_ranges_may_be_open(void **state)
{
	(void)state;
	assert_range(rule_with("msg size=0").size, 0, 0);
	assert_range(rule_with("msg size=..64").size, 0, 64);
	assert_range(rule_with("msg size=1k..4KB").size, 1024, 4096);
	assert_range(rule_with("msg size=1.5MiB..5G").size, 3 << 19, UINT64_C(5) << 30);
	assert_range(rule_with("msg size=0x40").size, 64, 64);
	assert_range(rule_with("msg peer=2..").peer, 2, UINT64_MAX);
}

static void test_triggers_keep_their_values_and_set_their_bits(void **state)
{
	const struct rule rule = rule_with("tagged delay time=1.5ms jitter=7ns after=2s for=500ms "
					   "times=3 seed=9 probability=5% tag=0x12a/0xff");

	(void)state;
	assert_int_equal(rule.conditions, IF_AFTER | IF_FOR | IF_TIMES | IF_PROBABILITY | IF_TAG);
	assert_int_equal(rule.tuning.time_ns, 1500000);
	assert_int_equal(rule.tuning.jitter_ns, 7);
	assert_int_equal(rule.after_ns, 2000000000);
	assert_int_equal(rule.for_ns, 500000000);
	assert_int_equal(rule.times, 3);
	assert_int_equal(rule.seed, 9);
	assert_int_equal(rule.tag, 0x2a);
	assert_int_equal(rule.tag_mask, 0xff);
	assert_true(rule.probability == 0.05);
	assert_true(rule_with("msg probability=0.05").probability == 0.05);
	assert_int_equal(rule_with("tagged tag=42").tag_mask, UINT64_MAX);
}

/* The rule "* * * send @action" with one option, in each spelling in turn. */
static struct config spelled(int spelling, const char *action, const char *key, const char *value)
{
	char text[256];

	if (spelling == 0)
		snprintf(text, sizeof(text), "* * * send %s %s=%s", action, key, value);
	else if (spelling == 1)
		snprintf(text, sizeof(text), "[r]\nops = send\naction = %s\n%s = %s", action, key,
			 value);
	else
		snprintf(text, sizeof(text), "rules:\n- {ops: send, action: %s, %s: '%s'}", action,
			 key, value);
	return parse(spelling == 2 ? "f.yaml" : "f", text);
}

#define ASSERT_OPTION(action, key, value, member, expected)                   \
	for (int spelling = 0; spelling < 3; spelling++) {                    \
		struct config config = spelled(spelling, action, key, value); \
                                                                              \
		assert_int_equal(config.rule_count, 1);                       \
		assert_int_equal(config.rules->member, expected);             \
		config_free(&config);                                         \
	}

static void assert_option_refused(const char *action, const char *key, const char *value,
				  const char *message)
{
	for (int spelling = 0; spelling < 3; spelling++)
		assert_refused(spelled(spelling, action, key, value), message);
}

static void test_a_rate_is_decimal_bits_or_a_size_per_second(void **state)
{
	(void)state;
	ASSERT_OPTION("link", "rate", "1Gbit", tuning.rate, 1000000000)
	ASSERT_OPTION("link", "rate", "2.5mbit", tuning.rate, 2500000)
	ASSERT_OPTION("link", "rate", "10MB/s", tuning.rate, 80 << 20)
	ASSERT_OPTION("link", "rate", "0", tuning.rate, 0)
	assert_option_refused("link", "rate", "10G", "bad rate '10G'");
	assert_option_refused("link", "rate", "1000", "bad rate '1000'");
	assert_option_refused("link", "rate", "-1Gbit", "bad rate");
	assert_option_refused("link", "rate", "99999999999Gbit", "bad rate");
	assert_option_refused("count", "rate", "1Gbit", "goes with the action link");
}

static void test_the_options_of_delay_link_corrupt_and_kill(void **state)
{
	(void)state;
	ASSERT_OPTION("delay", "time", "0", tuning.time_ns, 0)
	ASSERT_OPTION("link", "latency", "0", tuning.latency_ns, 0)
	ASSERT_OPTION("link", "latency", "50ms", tuning.latency_ns, 50000000)
	ASSERT_OPTION("link", "down", "yes", tuning.down, 1)
	ASSERT_OPTION("link", "reorder", "yes", reorders, true)
	ASSERT_OPTION("link", "thread", "no", has_thread, false)
	ASSERT_OPTION("corrupt", "offset", "1k", offset, 1024)
	ASSERT_OPTION("kill", "when", "3", signal, SIGKILL)
	ASSERT_OPTION("kill", "signal", "sigterm", signal, SIGTERM)
	ASSERT_OPTION("kill", "signal", "11", signal, SIGSEGV)
	assert_option_refused("link", "latency", "50", "bad latency '50'");
	assert_option_refused("link", "jitter", "1us", "jitter is more than latency");
	assert_option_refused("link", "down", "maybe", "bad down");
	assert_option_refused("corrupt", "offset", "-1", "bad offset");
	assert_option_refused("kill", "signal", "0", "no such signal");
	assert_option_refused("kill", "signal", "32", "no such signal");
	assert_option_refused("kill", "signal", "DIE", "no such signal");
}

static void test_the_options_of_validate(void **state)
{
	(void)state;
	ASSERT_OPTION("validate", "demand", "yes", demands, true)
	ASSERT_OPTION("validate", "demand", "no", checks, ALL_CHECKS)
	ASSERT_OPTION("validate", "checks", "bad-peer", demands, false)
	ASSERT_OPTION("validate", "checks", "bad-peer,threading", checks,
		      BIT(CHECK_BAD_PEER) | BIT(CHECK_THREADING))
	assert_int_equal(rule_with("* validate checks=!bad-peer").checks,
			 ALL_CHECKS & ~BIT(CHECK_BAD_PEER));
	assert_int_equal(rule_with("* validate checks=!bad-peer,bad-peer,threading").checks,
			 BIT(CHECK_THREADING));
	assert_option_refused("validate", "checks", "bad-pear", "unknown check 'bad-pear'");
	assert_option_refused("validate", "checks", "bad-pear", "did you mean 'bad-peer'?");
	assert_option_refused("validate", "checks", "bad-peer,,threading", "an empty item");
	assert_option_refused("validate", "checks", "bad-peer,!bad-peer", "it leaves no check");
	assert_option_refused("validate", "demand", "maybe", "bad demand");
	assert_option_refused("validate", "when", "3", "takes no filter or trigger");
	assert_option_refused("count", "checks", "bad-peer", "goes with the action validate");
	assert_option_refused("count", "demand", "yes", "goes with the action validate");
}

static void test_an_address_is_a_list_of_globs_that_may_start_with_a_bracket(void **state)
{
	static const struct {
		const char *list, *taken, *left;
	} cases[] = {
		{ "10.0.0.7:*", "10.0.0.7:80", "10.0.0.70:80" },
		{ "10.0.0.[1-3]:*,!*:22", "10.0.0.2:80", "10.0.0.2:22" },
		{ "!10.*", "[::1]:80", "10.0.0.2:22" },
		{ "[::1]:*", "[::1]:80", "1:80" },
		{ "[FD00::[ab]]:*,[::1]:7", "[fd00::b]:80", "[fd00::c]:80" },
		{ "![*", "10.0.0.2:22", "[::1]:80" },
	};

	(void)state;
	for (size_t i = 0; i < 3 * ARRAY_SIZE(cases); i++) {
		struct config config = spelled((int)(i % 3), "drop", "address", cases[i / 3].list);

		assert_int_equal(rules_taking_address(&config, cases[i / 3].taken), 1);
		assert_int_equal(rules_taking_address(&config, cases[i / 3].left), 0);
		config_free(&config);
	}
	assert_option_refused("drop", "address", "10.0.0.7", "it has no port");
	assert_option_refused("drop", "address", "[::1]", "it has no port");
	assert_option_refused("drop", "address", "[", "has no ]");
	assert_option_refused("drop", "address", "10.0.0.[1-16]:*", "one character");
	assert_refused(parse("f", "* * * cq address=a*"), "none of the rule's ops has a peer");
}

static void test_each_rule_with_an_address_has_its_bit_up_to_the_limit(void **state)
{
	char buffer[2048];
	struct text text = TEXT_IN(buffer);
	struct config config;

	(void)state;
	for (int i = 0; i < MAX_ADDRESS_RULES; i++)
		text_add(&text,
			 i % 2 ? "* * * send address=a*\n* * * cq\n" : "* * * send address=b*\n");
	config = parse_valid("f", text_string(&text));
	assert_int_equal(rules_taking_address(&config, "a1"), 0xaaaaaaaa);
	config_free(&config);
	text_add(&text, "* * * send address=c*");
	assert_refused(parse("f", text_string(&text)), "than the limit of 32");
}

static void test_an_error_is_a_name_or_a_number_with_any_sign(void **state)
{
	(void)state;
	assert_int_equal(rule_with("msg fail").error, FI_EIO);
	assert_int_equal(rule_with("msg fail error=FI_ETRUNC").error, FI_ETRUNC);
	assert_int_equal(rule_with("msg fail error=-FI_EAGAIN").error, FI_EAGAIN);
	assert_int_equal(rule_with("msg fail error=-12").error, FI_ENOMEM);
}

static void test_ops_are_named_by_family_group_or_function(void **state)
{
	(void)state;
	assert_selects("tagged.send",
		       "fi_tsend fi_tsendv fi_tsendmsg fi_tinject fi_tsenddata fi_tinjectdata");
	assert_selects("recv", "fi_recv fi_recvv fi_recvmsg fi_trecv fi_trecvv fi_trecvmsg");
	assert_selects("read", "fi_read fi_readv fi_readmsg");
	assert_selects("cq.read", "fi_cq_read fi_cq_readfrom fi_cq_sread fi_cq_sreadfrom");
	assert_selects("!send,msg,^fi_recvv", "fi_recv fi_recvmsg");
}

static void test_a_list_of_exclusions_means_everything_else(void **state)
{
	const struct rule rule = rule_with("!data");

	(void)state;
	for_each_op(op)
		assert_int_equal(op_mask_has(&rule.ops, op),
				 op_infos[op].family > FAMILY_collective &&
					 op_infos[op].family != FAMILY_mem);
}

static void test_ops_that_a_filter_or_fault_cannot_reach_are_passed_over(void **state)
{
	(void)state;
	assert_selects("recv tag=1", "fi_trecv fi_trecvv fi_trecvmsg");
	assert_selects("fi_send,fi_cq_signal size=1..", "fi_send");
	assert_selects("fi_send,fi_cq_signal peer=1", "fi_send");
	assert_selects("fi_cq_read,fi_cq_strerror log,fail", "fi_cq_read");
}

static void test_each_listed_group_selects_its_op(void **state)
{
	(void)state;
	for_each_op(op) {
		const struct op_groups groups = op_groups(op);

		assert_true(groups.count || op_infos[op].family > FAMILY_collective);
		for (size_t i = 0; i < groups.count; i++) {
			const struct op_mask ops = ops_named(span_of(groups.names[i]));

			assert_true(op_mask_has(&ops, op));
		}
		assert_selects(op_infos[op].name, op_infos[op].name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_when_follows_the_grammar_of_strace),
		cmocka_unit_test(test_sizes_are_powers_of_1024_and_ranges_may_be_open),
		cmocka_unit_test(test_triggers_keep_their_values_and_set_their_bits),
		cmocka_unit_test(test_a_rate_is_decimal_bits_or_a_size_per_second),
		cmocka_unit_test(test_the_options_of_delay_link_corrupt_and_kill),
		cmocka_unit_test(test_the_options_of_validate),
		cmocka_unit_test(test_an_address_is_a_list_of_globs_that_may_start_with_a_bracket),
		cmocka_unit_test(test_each_rule_with_an_address_has_its_bit_up_to_the_limit),
		cmocka_unit_test(test_an_error_is_a_name_or_a_number_with_any_sign),
		cmocka_unit_test(test_ops_are_named_by_family_group_or_function),
		cmocka_unit_test(test_a_list_of_exclusions_means_everything_else),
		cmocka_unit_test(test_ops_that_a_filter_or_fault_cannot_reach_are_passed_over),
		cmocka_unit_test(test_each_listed_group_selects_its_op),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
