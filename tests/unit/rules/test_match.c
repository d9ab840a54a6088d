/* Which rules match, and the masks that they compile to. */
#include <stdlib.h>

#include "support.h"

#define MOST_RULES 4

static const char *or_match(const char *rejection)
{
	return rejection ? rejection : "match";
}

static void test_a_process_is_rejected_by_the_selector_that_differs(void **state)
{
	static const char *const cases[][2] = {
		{ "* * * msg", "match" },
		{ "OSU_ * * msg", "match" },
		{ "x,osu_* * * msg", "match" },
		{ "!x * * msg", "match" },
		{ "osu_bw2 * * msg", "program" },
		{ "bw * * msg", "program" },
		{ "osu_,!osu_b * * msg", "program" },
		{ "*,!osu * * msg", "program" },
		{ "* * * msg rank=0,4..7", "match" },
		{ "* * * msg rank=!0", "match" },
		{ "* * * msg rank=..4,6..", "rank" },
		{ "* * * msg host=NODE0[1-4]", "match" },
		{ "* * * msg host=x,*.example", "match" },
		{ "* * * msg host=node", "host" },
		{ "* * * msg host=!node*", "host" },
		{ "* * * msg cmdline='*-m 1,2*'", "match" },
		{ "* * * msg cmdline=osu_bw", "cmdline" },
		{ "* * * msg env=ROLE=ser*", "match" },
		{ "* * * msg env=ROLE=client", "env" },
		{ "* * * msg env=UNSET=*", "env" },
	};
	const struct identity identity = { "osu_bw", "node03.example", "./osu_bw -m 1,2", 5 };

	(void)state;
	clearenv();
	setenv("ROLE", "server", 1);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct config config = parse_valid("f", cases[i][0]);

		assert_string_equal(or_match(rule_rejects_process(config.rules, &identity)),
				    cases[i][1]);
		assert_int_equal(config_needs_cmdline(&config), !!strstr(cases[i][0], "cmdline"));
		config_free(&config);
	}
}

static void test_a_process_without_a_rank_matches_no_rank(void **state)
{
	struct config config = parse_valid("f", "* * * msg rank=0..\n* * * msg rank=!0");
	const struct identity identity = { "app", "host", NULL, -1 };

	(void)state;
	assert_string_equal(rule_rejects_process(&config.rules[0], &identity), "rank");
	assert_null(rule_rejects_process(&config.rules[1], &identity));
	config_free(&config);
}

static void test_a_provider_matches_by_whole_name_or_layer(void **state)
{
	static const char *const cases[][3] = {
		{ "* tcp * msg", "tcp;ofi_rxm", "match" },
		{ "* rxm * msg", "tcp;ofi_rxm", "match" },
		{ "* OFI_RXM * msg", "verbs;ofi_rxm", "match" },
		{ "* tcp;rxm * msg", "tcp;ofi_rxm", "match" },
		{ "* tcp;ofi_rxm * msg", "tcp", "provider" },
		{ "* tcp;ofi_rxm * msg", "verbs;ofi_rxm", "provider" },
		{ "* psm * msg", "psm3", "provider" },
		{ "* tcp,!rxm * msg", "tcp;ofi_rxm", "provider" },
		{ "* ^shm * msg", "tcp", "match" },
		{ "* !shm * msg", "", "match" },
		{ "* tcp * msg", "", "provider" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct config config = parse_valid("f", cases[i][0]);

		assert_string_equal(or_match(rule_rejects_provider(config.rules, cases[i][1])),
				    cases[i][2]);
		config_free(&config);
	}
}

static void test_an_object_without_a_type_matches_no_named_type(void **state)
{
	struct config config = parse_valid("f", "* * msg,FI_EP_RDM msg\n* * !rdm msg");

	(void)state;
	assert_null(rule_rejects_endpoint(&config.rules[0], ENDPOINT_RDM));
	assert_string_equal(rule_rejects_endpoint(&config.rules[0], ENDPOINT_DGRAM), "endpoint");
	assert_string_equal(rule_rejects_endpoint(&config.rules[0], ENDPOINT_NONE), "endpoint");
	assert_string_equal(rule_rejects_endpoint(&config.rules[1], ENDPOINT_RDM), "endpoint");
	assert_null(rule_rejects_endpoint(&config.rules[1], ENDPOINT_NONE));
	config_free(&config);
}

/* For shm and rdm, in a process that all rules but the fourth match. */
static struct selection compile(const char *text, struct op_mask rule_ops[MOST_RULES])
{
	static const bool applies[MOST_RULES] = { true, true, true, false };
	struct config config = parse_valid("f", text);
	struct selection selection;

	selection_compile(&selection, rule_ops, &config, applies, "shm", ENDPOINT_RDM);
	config_free(&config);
	return selection;
}

static void test_only_matching_rules_select_slots(void **state)
{
	struct op_mask rule_ops[MOST_RULES];
	const struct selection selection =
		compile("* shm rdm fi_send log\n* tcp * fi_recv\n* * msg fi_read\n* * * fi_write",
			rule_ops);

	(void)state;
	assert_ops(&selection.shimmed, "fi_send");
	assert_ops(&selection.by_action[ACTION_LOG], "fi_send");
	assert_ops(&selection.by_action[ACTION_COUNT], "");
	for (size_t i = 1; i < MOST_RULES; i++)
		assert_ops(&rule_ops[i], "");
}

static void test_ignore_hides_ops_from_later_rules_only(void **state)
{
	struct op_mask rule_ops[MOST_RULES];
	const struct selection selection = compile(
		"* * * fi_send\n* * * msg ignore\n* * * fi_send,fi_recv,fi_read log", rule_ops);

	(void)state;
	assert_ops(&selection.shimmed, "fi_send fi_read");
	assert_ops(&rule_ops[2], "fi_read");
}

static void test_a_conditional_ignore_leaves_the_slot_selected(void **state)
{
	struct op_mask rule_ops[MOST_RULES];
	const struct selection selection =
		compile("* * * msg ignore size=..64\n* * * fi_send log", rule_ops);

	(void)state;
	assert_ops(&selection.selected, "fi_send");
	assert_ops(&rule_ops[1], "fi_send");
}

static void test_one_cq_read_gets_all_of_them_shims(void **state)
{
	struct op_mask rule_ops[MOST_RULES];
	const struct selection selection = compile("* * * fi_cq_readfrom", rule_ops);

	(void)state;
	assert_ops(&selection.selected, "fi_cq_readfrom");
	assert_ops(&selection.shimmed, "fi_cq_read fi_cq_readfrom fi_cq_sread fi_cq_sreadfrom");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_process_is_rejected_by_the_selector_that_differs),
		cmocka_unit_test(test_a_process_without_a_rank_matches_no_rank),
		cmocka_unit_test(test_a_provider_matches_by_whole_name_or_layer),
		cmocka_unit_test(test_an_object_without_a_type_matches_no_named_type),
		cmocka_unit_test(test_only_matching_rules_select_slots),
		cmocka_unit_test(test_ignore_hides_ops_from_later_rules_only),
		cmocka_unit_test(test_a_conditional_ignore_leaves_the_slot_selected),
		cmocka_unit_test(test_one_cq_read_gets_all_of_them_shims),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
