/* One rule, spelled three ways and as people really type it. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "support.h"

#define NBSP "\xc2\xa0"
#define BOM "\xef\xbb\xbf"
#define TEN "0123456789"
#define HUNDRED TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN

#define LINE                                                                               \
	"osu_,!osu_init tcp;ofi_rxm rdm fi_tsend,fi_send log,delay,fail-inject name=slow " \
	"time=20us error=ENOMEM size=4k.. rank=0,4..7 to='/a b/%r.log'"
#define SECTION                                                                      \
	"[slow]\nprogram = osu_,!osu_init\nprovider = tcp;ofi_rxm\nendpoint = rdm\n" \
	"ops = fi_tsend,fi_send\naction = log,delay,fail-inject\ntime = 20us\n"      \
	"error = ENOMEM\nsize = 4k..\nrank = 0,4..7\nto = /a b/%r.log\n"
#define YAML                                                                                   \
	"rules:\n  - name: slow\n    program: [osu_,'!osu_init']\n    provider: tcp;ofi_rxm\n" \
	"    endpoint: rdm\n    ops:\n      - fi_tsend\n      - fi_send\n"                     \
	"    action: log,delay,fail-inject\n    time: 20us\n    error: ENOMEM\n"               \
	"    size: 4k..\n    rank: [0,4..7]\n    to: /a b/%r.log\n"

static const struct {
	const char *file;
	const char *text;
} spellings[] = {
	{ "f.conf", LINE "\n" },
	{ "f.conf", SECTION },
	{ "f.yaml", YAML },
	{ "F.YML", "rules:\n  - \"" LINE "\"\n" },
};

static void assert_is_the_rule(const char *file, const char *text)
{
	struct config config = parse_valid(file, text);
	const struct rule *rule = config.rules;

	assert_int_equal(config.rule_count, 1);
	assert_string_equal(rule->name, "slow");
	assert_string_equal(rule_selector_text(rule, "program"), "osu_,!osu_init");
	assert_string_equal(rule_selector_text(rule, "provider"), "tcp;ofi_rxm");
	assert_string_equal(rule_selector_text(rule, "rank"), "0,4..7");
	assert_null(rule_rejects_endpoint(rule, ENDPOINT_RDM));
	assert_non_null(rule_rejects_endpoint(rule, ENDPOINT_MSG));
	assert_ops(&rule->ops, "fi_send fi_tsend");
	assert_int_equal(rule->actions, BIT(ACTION_LOG) | BIT(ACTION_DELAY) | BIT(ACTION_FAIL));
	assert_int_equal(rule->conditions, IF_SIZE);
	assert_int_equal(rule->size.first, 4096);
	assert_int_equal(rule->size.last, UINT64_MAX);
	assert_int_equal(rule->tuning.time_ns, 20000);
	assert_int_equal(rule->error, ENOMEM);
	assert_string_equal(rule->log_path, "/a b/%r.log");
	config_free(&config);
}

static const char *replace(struct text *result, const char *text, const char *from, const char *to)
{
	for (const char *found; (found = strstr(text, from)); text = found + strlen(from)) {
		text_add_bytes(result, text, (size_t)(found - text));
		text_add(result, to);
	}
	text_add(result, text);
	return text_string(result);
}

static void test_the_spellings_give_the_same_rule(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		assert_is_the_rule(spellings[i].file, spellings[i].text);
}

static void test_every_spelling_survives_editors_and_web_pages(void **state)
{
	static const char *const changes[][2] = {
		{ "\n", "\r\n" },
		{ "\n", "\r" },
		{ "\n", "  \n\n" },
		{ "\n", " # it's a note\n" },
		{ "\n", "\n# " HUNDRED HUNDRED HUNDRED " when = 3\n" },
		{ ",", ", " },
		{ ",", " , " },
		{ ",", "," NBSP },
		{ "20us", "20\xc2\xb5s" },
		{ "20us", "20" NBSP "\xce\xbcs" },
		{ "20us", "0.02MS" },
		{ "4k", "4KiB" },
		{ "rdm", "FI_EP_RDM" },
		{ "ENOMEM", "-fi_enomem" },
		{ "fi_tsend", "FI_TSEND" },
		{ "fail-inject", "Fail" },
		{ "time", "TIME" },
		{ "rules", "Rules" },
		{ "!", "^" },
		{ "tcp;ofi_rxm", "'tcp;ofi_rxm'" },
		{ "tcp;ofi_rxm", "\xe2\x80\x98tcp;ofi_rxm\xe2\x80\x99" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(changes); j++) {
			char buffer[8192];

			assert_is_the_rule(spellings[i].file,
					   replace(&TEXT_IN(buffer), spellings[i].text,
						   changes[j][0], changes[j][1]));
		}
	}
}

static void test_a_bom_and_no_final_newline_change_nothing(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		char text[1024];

		snprintf(text, sizeof(text), BOM "%.*s", (int)strlen(spellings[i].text) - 1,
			 spellings[i].text);
		assert_is_the_rule(spellings[i].file, text);
	}
}

static void test_indentation_and_separators_change_nothing(void **state)
{
	char buffer[2048];

	(void)state;
	assert_is_the_rule("f", replace(&TEXT_IN(buffer), SECTION, "\n", "\n\t  "));
	assert_is_the_rule("f", replace(&TEXT_IN(buffer), SECTION, "\n", " ; a note\n"));
	assert_is_the_rule("f", replace(&TEXT_IN(buffer), SECTION, " = ", ": "));
	assert_is_the_rule("f", replace(&TEXT_IN(buffer), SECTION, " = ", "\t=\xa0"));
	assert_is_the_rule("f", replace(&TEXT_IN(buffer), "\t" LINE, " rdm ", "\trdm\t\t"));
	assert_is_the_rule("f", replace(&TEXT_IN(buffer), LINE, "=", " = "));
}

static void test_long_names_and_values_are_read_whole(void **state)
{
	struct config config = parse_valid("f", "[" HUNDRED "a]\nops = msg\n[" HUNDRED "b]\n"
						"program = " HUNDRED "," HUNDRED "," HUNDRED ",z");

	(void)state;
	assert_int_equal(config.rule_count, 2);
	assert_string_equal(config.rules[1].name, HUNDRED "b");
	assert_string_equal(rule_selector_text(&config.rules[1], "program"),
			    HUNDRED "," HUNDRED "," HUNDRED ",z");
	config_free(&config);
}

static void test_quotes_protect_comment_marks_and_an_apostrophe_is_no_quote(void **state)
{
	struct config config = parse_valid("f", "[lfi]\noutput = \"/a #1 ;b\" # note\n"
						"* * * msg log to=/o'brien/x#1 # note");

	(void)state;
	assert_string_equal(config.settings.output, "/a #1 ;b");
	assert_string_equal(config.rules[0].log_path, "/o'brien/x#1");
	config_free(&config);
}

static void test_lines_and_sections_mix_in_file_order(void **state)
{
	struct config config = parse_valid("f", "a * * msg\n[two]\nprogram = b\nc * * msg\n[lfi]");

	(void)state;
	assert_int_equal(config.rule_count, 3);
	assert_string_equal(config.rules[0].name, "f:1");
	assert_string_equal(config.rules[1].place, "f:2");
	assert_string_equal(config.rules[2].name, "f:4");
	assert_int_equal(config.rules[2].index, 2);
	assert_int_equal(config.rules[1].actions, BIT(ACTION_COUNT));
	assert_true(op_mask_has(&config.rules[1].ops, FIRST_MEMORY_OP - 1));
	config_free(&config);
}

static void test_a_yaml_maps_own_keys_beat_merged_ones(void **state)
{
	struct config config = parse_valid("f.yml", "x-base: &base {ops: fi_send, when: 3}\n"
						    "rules: [{<<: *base, when: 5}, *base]");

	(void)state;
	assert_ops(&config.rules[0].ops, "fi_send");
	assert_int_equal(config.rules[0].when.first, 5);
	assert_int_equal(config.rules[1].when.first, 3);
	assert_string_equal(config.rules[1].name, "f.yml:2.2");
	config_free(&config);
}

static void test_a_config_of_comments_has_no_rules(void **state)
{
	static const char *const texts[][2] = {
		{ "f", "" },
		{ "f", "# a\n; b\n" },
		{ "f.yml", "# a" },
		{ "f.yml", "---\nrules:\n" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct config config = parse_valid(texts[i][0], texts[i][1]);

		assert_int_equal(config.rule_count, 0);
		assert_true(config.settings.summary);
		config_free(&config);
	}
}

static struct config load_with_variables(const char *text)
{
	struct config_sources sources = config_sources_from_environment();
	struct config config;

	sources.file = "f";
	sources.contents = text;
	sources.contents_length = strlen(text);
	config_load(&config, &sources);
	return config;
}

static void test_lfi_rules_follow_the_files_rules(void **state)
{
	(void)state;
	setenv("LFI_RULES", "a * * msg|b * * msg cmdline='*|*'\nc * * msg", 1);
	struct config config = load_with_variables("z * * msg");

	assert_int_equal(config.rule_count, 4);
	assert_string_equal(config.rules[0].name, "f:1");
	assert_string_equal(rule_selector_text(&config.rules[2], "cmdline"), "*|*");
	assert_string_equal(config.rules[3].name, "LFI_RULES:3");
	assert_null(config_sources_file(&(struct config_sources){ .lines = "a * * msg" }));
	config_free(&config);
}

static void test_a_variable_beats_its_setting_unless_it_is_empty(void **state)
{
	(void)state;
	setenv("LFI_OUTPUT", "/from variable", 1);
	setenv("LFI_STRICT", "off", 1);
	setenv("LFI_SUMMARY", "", 1);
	struct config config = load_with_variables("[lfi]\noutput=/x\nstrict=yes\nsummary=no");

	assert_string_equal(config.settings.output, "/from variable");
	assert_false(config.settings.strict);
	assert_false(config.settings.summary);
	config_free(&config);
	setenv("LFI_TRACE", "loud", 1);
	assert_refused(load_with_variables("* * * msg"), "LFI_TRACE: error: bad value 'loud'");
}

static void test_lfi_disable_reads_no_config(void **state)
{
	(void)state;
	setenv("LFI_DISABLE", "1", 1);
	const struct config config = load_with_variables("nonsense");

	assert_true(config.settings.disable);
	assert_int_equal(config.error_count + config.rule_count, 0);
}

static int clear_variables(void **state)
{
	(void)state;
	return clearenv();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_the_spellings_give_the_same_rule),
		cmocka_unit_test(test_every_spelling_survives_editors_and_web_pages),
		cmocka_unit_test(test_a_bom_and_no_final_newline_change_nothing),
		cmocka_unit_test(test_indentation_and_separators_change_nothing),
		cmocka_unit_test(test_long_names_and_values_are_read_whole),
		cmocka_unit_test(test_quotes_protect_comment_marks_and_an_apostrophe_is_no_quote),
		cmocka_unit_test(test_lines_and_sections_mix_in_file_order),
		cmocka_unit_test(test_a_yaml_maps_own_keys_beat_merged_ones),
		cmocka_unit_test(test_a_config_of_comments_has_no_rules),
		cmocka_unit_test_setup(test_lfi_rules_follow_the_files_rules, clear_variables),
		cmocka_unit_test_setup(test_a_variable_beats_its_setting_unless_it_is_empty,
				       clear_variables),
		cmocka_unit_test_setup(test_lfi_disable_reads_no_config, clear_variables),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
