/* Bad configs, with the place, the cause and the hint that each must get. */
#include <stdio.h>

#include "support.h"

struct mistake {
	const char *text;
	int line;
	const char *cause;
	const char *hint;
};

/* clang-format off */
static const struct mistake in_lines[] = {
	{ "* * *", 1, "needs 4 columns, and this line has 3", "PROGRAM PROVIDER ENDPOINT OPS" },
	{ "\n# note\n* * * size=1", 3, "has 3", "" },
	{ "app AF_INET SOCK_STREAM IPPROTO_TCP", 1, "rsocket", "PROGRAM PROVIDER ENDPOINT OPS" },
	{ "* * stream *", 1, "rsocket", "" },
	{ "osu_, * * * data", 1, "both * and a name", "" },
	{ "/bin/app * * data", 1, "without its folder", "" },
	{ "*_bw * * data", 1, "prefix, not a glob", "" },
	{ "a,,b * * data", 1, "empty item", "" },
	{ "!* * * data", 1, "excludes everything", "" },
	{ "* tcp; * data", 1, "layer's name is empty", "tcp;ofi_rxm" },
	{ "* tcp* * data", 1, "bad provider 'tcp*'", "" },
	{ "* ^tcp,udp * data", 1, "ambiguous", "!tcp,!udp" },
	{ "* * rmd data", 1, "unknown endpoint type 'rmd'", "'rdm'" },
	{ "* * * taged", 1, "unknown op 'taged'", "'tagged'" },
	{ "* * * tagged.snd", 1, "unknown op", "'tagged.send'" },
	{ "* * * tsend", 1, "unknown op", "'fi_tsend'" },
	{ "* * * tagged.", 1, "unknown op", "" },
	{ "* * * qqqqqq", 1, "unknown op", "lfi ops" },
	{ "* * * msg,!data", 1, "leave no op", "" },
	{ "* * * data cuont", 1, "unknown action 'cuont'", "'count'" },
	{ "* * * data explode", 1, "unknown action", "count,log" },
	{ "* * * data ignore,log", 1, "no other action", "" },
	{ "* * * data log fail", 1, "'fail' is not an option", "commas" },
	{ "* * * data fail eror=EIO", 1, "fail-inject has no option 'eror'", "'error'" },
	{ "* * * data fail errer=EIO", 1, "has no option 'errer'", "mean 'error'" },
	{ "* * * data nname=a", 1, "has no option 'nname'", "mean 'name'" },
	{ "* * * data probabelety=5%", 1, "has no option 'probabelety'", "mean 'probability'" },
	{ "* * * data cmdlne=a", 1, "has no option 'cmdlne'", "mean 'cmdline'" },
	{ "* * * data log error=EIO", 1, "log has no option 'error'", "fail-inject" },
	{ "* * * data fail error=ENOMEN", 1, "unknown error", "'ENOMEM'" },
	{ "* * * data fail error=0", 1, "not from 1 to 4095", "" },
	{ "* * * data fail via=post", 1, "bad via", "via=call" },
	{ "* * * data log via=completion", 1, "log has no option 'via'", "delay" },
	{ "* * * data drop completes=later", 1, "neither yes nor no", "" },
	{ "* * * data fail completes=no", 1, "has no option 'completes'", "drop" },
	{ "* * * data armed=maybe", 1, "neither yes nor no", "" },
	{ "* * * data armed=", 1, "'armed' has an empty value", "" },
	{ "* * * data by=rank", 1, "bad by 'rank'", "by=peer" },
	{ "* * * data log by=peer", 1, "log has no option 'by'", "count" },
	{ "* * * data log plugin=/bin/sh", 1, "log has no option 'plugin'", "hook" },
	{ "* * * data hook plugin=/absent/x.so", 1, "No such file", "" },
	{ "* * * data hook plugin=~/x.so", 1, "expands neither", "" },
	{ "* * * data record ring=1M", 1, "'ring'", "[lfi]" },
	{ "* shm * mem", 1, "provider", "" },
	{ "* * * data delay", 1, "delay needs the option 'time'", "20us" },
	{ "* * * data delay time=5", 1, "needs a unit", "20us" },
	{ "* * * data delay time=5m", 1, "unknown unit", "" },
	{ "* * * data delay time=-5us", 1, "negative", "" },
	{ "* * * data delay time=1,5ms", 1, "comma", "" },
	{ "* * * data delay time=0.5ns", 1, "whole number", "" },
	{ "* * * data delay time=99999999999s", 1, "too large", "" },
	{ "* * * data delay time=1us jitter=2us", 1, "jitter is more than time", "" },
	{ "* * * data log to= when=3", 1, "'to' has an empty value", "" },
	{ "* * * data log to=/x, when=3", 1, "a comma follows", "spaces" },
	{ "* * * data log to=/x%d", 1, "unknown % sequence", "%p" },
	{ "* * * data log to=/x%", 1, "unknown % sequence", "" },
	{ "* * * data log to=~/x", 1, "expands neither", "" },
	{ "* * * data log to=stdout", 1, "belongs to the program", "stderr" },
	{ "* * * data log to=\"/a b", 1, "never closed", "" },
	{ "* * * data when=0", 1, "numbered from 1", "" },
	{ "* * * data when=9..3", 1, "ends before it starts", "" },
	{ "* * * data when=3+0", 1, "step cannot be 0", "" },
	{ "* * * data when=3-9", 1, "FIRST..LAST", "" },
	{ "* * * data when=18446744073709551616", 1, "too large", "" },
	{ "* * * data when=1 when=2", 1, "'when' is given twice", "" },
	{ "* * * data probability=5", 1, "needs its %", "5%" },
	{ "* * * data probability=101%", 1, "more than 100%", "" },
	{ "* * * data times=0", 1, "never fire", "" },
	{ "* * * data size=..", 1, "at least one end", "" },
	{ "* * * data size=1...5k", 1, "two dots", "" },
	{ "* * * data tag=0x", 1, "not a number", "" },
	{ "* * * data rank=4-7", 1, "FIRST..LAST", "4..7" },
	{ "* * * data host=n[01-16]", 1, "one character", "" },
	{ "* * * data host=n[1,2]", 1, "has no ]", "" },
	{ "* * * data env=ROLE", 1, "no =GLOB", "NAME=*" },
	{ "* * * msg tag=1", 1, "none of the rule's ops has a tag", "" },
	{ "* * * fi_cq_strerror fail", 1, "works on none", "" },
	{ "* * * msg name=a\n* * * rma name=A", 2, "two rules are named 'A'", "f.conf:1" },
	{ "* * * \x1b[2J", 1, "'\\x1b[2J'", "" },
};

static const struct mistake in_sections[] = {
	{ "ops = data", 1, "outside any section", "[NAME]" },
	{ "output = /x", 1, "outside any section", "[lfi]" },
	{ "rules:", 1, "outside any section", ".yaml" },
	{ "[a]\nops = msg\n* * * rma\nwhen = 3", 4, "outside any section", "ends a section" },
	{ "[a\nops = msg", 1, "has no ]", "" },
	{ "[a] b\nops = msg", 1, "text follows", "" },
	{ "[]\nops = msg", 1, "empty value", "" },
	{ "[a]\n[b]\nops = msg", 1, "section is empty", "" },
	{ "[a]\nops = msg\n[a]\nops = rma", 3, "two rules are named", "f.conf:1" },
	{ "[lfi]\n[LFI]", 2, "given twice", "line 1" },
	{ "[a]\nops = msg\n\nOPS = rma", 4, "'ops' is given twice", "line 2" },
	{ "[a]\nops =  # later", 2, "empty value", "" },
	{ "[a]\nprogam = x", 2, "unknown key 'progam'", "'program'" },
	{ "[a]\nstrict = yes", 2, "unknown key", "[lfi]" },
	{ "[a]\nops = msg\nwhen 3\ntimes = 1", 3, "needs 4 columns", "KEY = VALUE" },
	{ "[a]\nops = msg\n   rma", 3, "needs 4 columns", "" },
	{ "[a]\nprogram = a b", 2, "has a space", "comma" },
	{ "[a]\nprogram = a#b", 2, "space before its #", "" },
	{ "[a]\nprovider = tcp ;ofi_rxm", 2, "ambiguous", "tcp;ofi_rxm" },
	{ "[a]\naction = log\n\ntime = 1s", 4, "log has no option 'time'", "delay" },
	{ "[lfi]\nouput = /x", 2, "unknown setting", "'output'" },
	{ "[lfi]\nops = msg", 2, "unknown setting", "in a rule" },
	{ "[lfi]\nring = 16", 2, "4k", "" },
	{ "[lfi]\nring = 3G", 2, "2G", "" },
	{ "[lfi]\nring = 1,5M", 2, "comma", "" },
	{ "[lfi]\nstrict = maybe", 2, "neither yes nor no", "" },
	{ "[lfi]\nstrict = 1\nstrict = 0", 3, "given twice", "line 2" },
};

static const struct mistake in_yaml[] = {
	{ "rules:\n  - program: *", 2, "bad YAML", "quote" },
	{ "rules:\n  - provider: !tcp\n", 2, "'!tcp' as a tag", "quote" },
	{ "rules:\n  - cmdline: *train", 2, "has no anchor", "quote" },
	{ "rules:\n\t- ops: msg", 2, "bad YAML", "tabs" },
	{ "rules: []\n# caf\xe9 noir", 2, "bad YAML", "UTF-8" },
	{ "rules:\n  - ops: msg\n    wehn: 3", 3, "unknown key 'wehn'", "'when'" },
	{ "rules:\n  - ops: msg\n    ops: rma", 3, "given twice", "line 2" },
	{ "rules:\n  - ops:\n    when: 3", 2, "empty value", "" },
	{ "rules:\n  - name: null", 2, "empty value", "" },
	{ "rules:\n  - ops: []", 2, "empty value", "" },
	{ "rules:\n  - when: [1, 2]", 2, "when must be one value, not a list", "" },
	{ "rules:\n  - ops: [[msg]]", 2, "must be one value", "" },
	{ "rules:\n  - name: \"a\\0b\"", 2, "NUL", "" },
	{ "rules:\n  - '* * * msg'\n  - '* * * mgs'", 3, "unknown op", "'msg'" },
	{ "rules:\n  - {}", 2, "rule is empty", "" },
	{ "rules:\n  -\n", 2, "rule is empty", "" },
	{ "rules:\n  - |\n    a * * msg\n    b * * msg\n", 2, "line break", "" },
	{ "rules:\n  ops: msg", 2, "must be a list", "'- '" },
	{ "rules: []\nrules: []", 2, "given twice", "line 1" },
	{ "rule: []", 1, "unknown key 'rule'", "'rules'" },
	{ "sumary: no", 1, "unknown setting", "'summary'" },
	{ "- ops: msg", 1, "must be a map", "rules:" },
	{ "rules: []\n---\nrules: []", 2, "second YAML document", "" },
	{ "rules: &a [*a]", 1, "inside its own anchor", "" },
	{ "rules: [{<<: x}]", 1, "takes a map", "" },
};
/* clang-format on */

static void assert_each_refused(const char *file, const struct mistake *mistakes, size_t count)
{
	for (const struct mistake *mistake = mistakes; mistake < mistakes + count; mistake++) {
		const struct config config = parse(file, mistake->text);
		char place[32];

		if (!config.errors) {
			fail_msg("accepted: %s", mistake->text);
			return;
		}
		snprintf(place, sizeof(place), "%s:%d: error: ", file, mistake->line);
		assert_contains(config.errors, place);
		if (mistake->hint[0])
			assert_contains(strstr(config.errors, "\n  hint: "), mistake->hint);
		assert_refused(config, mistake->cause);
	}
}

static void test_a_bad_line_gets_place_cause_and_hint(void **state)
{
	(void)state;
	assert_each_refused("f.conf", in_lines, ARRAY_SIZE(in_lines));
}

static void test_a_bad_section_gets_place_cause_and_hint(void **state)
{
	(void)state;
	assert_each_refused("f.conf", in_sections, ARRAY_SIZE(in_sections));
}

static void test_bad_yaml_gets_place_cause_and_hint(void **state)
{
	(void)state;
	assert_each_refused("f.yml", in_yaml, ARRAY_SIZE(in_yaml));
}

static void test_all_errors_are_told_and_settings_survive_them(void **state)
{
	struct config config = parse("f", "* * * mgs\n* * * msg\n* * * rma lgo\n[lfi]\nstrict=1");

	(void)state;
	assert_string_equal(config.errors, "f:1: error: unknown op 'mgs'\n"
					   "  hint: did you mean 'msg'?\n"
					   "f:3: error: unknown action 'lgo'\n"
					   "  hint: did you mean 'log'?\n");
	assert_int_equal(config.rule_count, 0);
	assert_true(config.settings.strict);
	config_free(&config);
}

static void test_another_word_gets_no_suggestion(void **state)
{
	static const char *const rules[] = { "* * * data width=1", "* * * data filter=1",
					     "* * * data reorder", "* * * data wire" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		struct config config = parse("f", rules[i]);

		assert_contains(config.errors, "  hint: ");
		assert_null(strstr(config.errors, "did you mean"));
		config_free(&config);
	}
}

static void test_likely_mistakes_are_warned_of_and_others_not(void **state)
{
	static const struct {
		const char *text;
		const char *warning;
	} cases[] = {
		{ "* vrebs * msg",
		  "f:1: warning: unknown provider 'vrebs'\n  hint: did you mean 'verbs'" },
		{ "* tcp;ofi_rxm,RXD,!shm * msg", NULL },
		{ "* * * data ignore\na * * msg", "f:2: warning: this rule never applies" },
		{ "osu tcp * send ignore\n* * * recv ignore\nosu_bw tcp;rxm rdm msg",
		  "at f:2 shadows" },
		{ "* * * * ignore rank=0..7\n* * * msg rank=1..2", "never applies" },
		{ "* * * * ignore rank=0..7\n* * * msg rank=1..", NULL },
		{ "* * * send ignore\n* * * msg", NULL },
		{ "* * * * ignore when=3\n* * * msg", NULL },
		{ "osu_bw * * * ignore\nosu * * msg", NULL },
		{ "!osu_bw * * * ignore\nosu * * msg", NULL },
		{ "a * * * ignore\n!b * * msg", NULL },
		{ "* * * msg\n* * * * ignore", NULL },
		{ "* * * mr count\n* * * mem track", "f:2: warning: tracking mem finds nothing" },
		{ "* * * munmap,send track", "hint: write 'mr,mem'" },
		{ "* * * mr,mem track", NULL },
		{ "* * * mem track\n* tcp * * track", NULL },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct config config = parse_valid("f", cases[i].text);

		if (cases[i].warning)
			assert_contains(config.warnings, cases[i].warning);
		else if (config.warnings)
			fail_msg("%s\ngave\n%s", cases[i].text, config.warnings);
		config_free(&config);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_bad_line_gets_place_cause_and_hint),
		cmocka_unit_test(test_a_bad_section_gets_place_cause_and_hint),
		cmocka_unit_test(test_bad_yaml_gets_place_cause_and_hint),
		cmocka_unit_test(test_all_errors_are_told_and_settings_survive_them),
		cmocka_unit_test(test_another_word_gets_no_suggestion),
		cmocka_unit_test(test_likely_mistakes_are_warned_of_and_others_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
