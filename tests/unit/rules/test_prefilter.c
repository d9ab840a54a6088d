#include <stdio.h>
#include <stdlib.h>

#include "../unit.h"
#include "rules/match.h"
#include "rules/prefilter.h"

#define PROGRAM "osu_bw"
#define CONFIGS 200000

static bool rules_out(const char *text)
{
	return prefilter_rules_out(span_of(text), PROGRAM);
}

static bool really_matches(const char *text)
{
	const struct config_sources sources = { .file = "t.conf",
						.contents = text,
						.contents_length = strlen(text) };
	const struct identity identity = { PROGRAM, "host", PROGRAM, 0 };
	struct config config;
	bool matches = false;

	config_load(&config, &sources);
	for (size_t i = 0; i < config.rule_count; i++)
		matches |= !rule_rejects_process(&config.rules[i], &identity);
	config_free(&config);
	return matches;
}

static void test_plain_configs_for_other_programs_are_ruled_out(void **state)
{
	(void)state;
	assert_true(rules_out(""));
	assert_true(rules_out("# * * * data\r\ndaos_*, mgmt verbs * rma delay time=1us"));
	assert_true(
		rules_out("[lfi]\noutput = /tmp\n[a]\nops = data\n  Program = osu_lat # why\n"));
}

static void test_what_may_match_is_left_to_the_readers(void **state)
{
	(void)state;
	assert_false(rules_out("* * * data"));
	assert_false(rules_out("daos , OSU * * data"));
	assert_false(rules_out("!daos * * data"));
	assert_false(rules_out("[a]\nops = data\n"));
	assert_false(rules_out("[a]\nops = data\n[b]\nprogram = daos\n"));
	assert_false(rules_out("\"osu\" * * data"));
	assert_false(rules_out("daos\xc2\xa0,osu * * data"));
}

static void test_no_config_that_matches_is_ever_ruled_out(void **state)
{
	static const char *const pieces[] = {
		"osu",
		"OSU_*",
		"daos",
		"daos",
		"x*",
		"*",
		"!",
		"^",
		",",
		", ",
		" ,",
		" ",
		"\t",
		"\xc2\xa0",
		"\xef\xbb\xbf",
		"\n",
		"\n",
		"\r",
		"\r\n",
		" * * data\n",
		" * * data\n",
		"[a]\n",
		"[b]\n",
		"[lfi]\n",
		"[ LFI ]\n",
		"program = ",
		"program=",
		"program: ",
		"ops = data\n",
		"\"",
		"'",
		"#",
		";",
		" # ",
		"|",
		"=",
		"\v",
		"\xe2\x80\x8b",
	};
	unsigned int seed = 1, matching = 0, ruled_out = 0;

	(void)state;
	for (int i = 0; i < CONFIGS; i++) {
		char text[256], *end = text;

		for (int count = 1 + rand_r(&seed) % 7; count; count--)
			end = stpcpy(end, pieces[rand_r(&seed) % ARRAY_SIZE(pieces)]);
		if (rand_r(&seed) % 2)
			stpcpy(end, " * * data");
		const bool matches = really_matches(text), is_out = rules_out(text);

		if (matches && is_out)
			fail_msg("ruled out, but it matches: %s", text);
		matching += matches;
		ruled_out += is_out;
	}
	assert_true(matching > CONFIGS / 200 && ruled_out > CONFIGS / 200);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_plain_configs_for_other_programs_are_ruled_out),
		cmocka_unit_test(test_what_may_match_is_left_to_the_readers),
		cmocka_unit_test(test_no_config_that_matches_is_ever_ruled_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
