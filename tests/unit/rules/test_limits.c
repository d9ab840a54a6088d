/* Configs at and past the limits, and files that are no configs. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support.h"

/* Valid until the next call. */
static const char *repeated(const char *head, const char *piece, size_t count, const char *tail)
{
	static char buffer[2 * CONFIG_MAX_BYTES];
	struct text text = TEXT_IN(buffer);

	text_add(&text, head);
	while (count--)
		text_add(&text, piece);
	text_add(&text, tail);
	return text_string(&text);
}

static void assert_rule_count(const char *file, const char *text, size_t count)
{
	struct config config = parse_valid(file, text);

	assert_int_equal(config.rule_count, count);
	config_free(&config);
}

static struct config load(struct config_sources sources)
{
	struct config config;

	config_load(&config, &sources);
	return config;
}

static struct config load_path(const char *path)
{
	return load((struct config_sources){ .file = path });
}

static void test_a_config_may_have_1_mib(void **state)
{
	(void)state;
	assert_rule_count("f", repeated("", "\n", CONFIG_MAX_BYTES - 7, "* * * *"), 1);
	assert_refused(parse("f", repeated("", "\n", CONFIG_MAX_BYTES - 6, "* * * *")), "1 MiB");
}

static void test_a_line_may_have_4096_bytes(void **state)
{
	(void)state;
	assert_rule_count("f", repeated("", "a", 4090, " * * *\r\n"), 1);
	assert_rule_count("f", repeated("[a]\nto=", "a", 4093, "\naction=log"), 1);
	assert_refused(parse("f", repeated("\n", "a", 4091, " * * *")),
		       "f:2: error: the line has 4097 bytes");
	assert_refused(parse("f.yml", repeated("\n#", "a", 4096, "")),
		       "f.yml:2: error: the line has 4097 bytes");
	assert_refused(parse("f.yml", repeated("rules:\n- program:\n", "  - abc\n", 1025, "")),
		       "longer than the limit");
}

static void test_a_config_may_have_4096_rules(void **state)
{
	(void)state;
	assert_rule_count("f", repeated("", "* * * msg\n", 4096, ""), 4096);
	assert_refused(parse("f", repeated("", "* * * msg\n", 5000, "")),
		       "f:4097: error: more rules than");
	assert_refused(parse("f.yml", repeated("rules:\n", "- ops: msg\n", 5000, "")),
		       "f.yml:4098: error: more rules than");
}

static void test_yaml_may_be_16_deep(void **state)
{
	(void)state;
	assert_rule_count("f.yml", repeated("x-a: ", "[", 15, "]]]]]]]]]]]]]]]"), 0);
	assert_refused(parse("f.yml", repeated("x-a: ", "[", 16, "]]]]]]]]]]]]]]]]")), "deeper");
	assert_refused(parse("f.yml", repeated("", "[\n", 400000, "")), "deeper");
}

static void test_yaml_aliases_are_bounded(void **state)
{
	(void)state;
	assert_refused(parse("f.yml", repeated("x-a: &a {}\n",
					       "x-a: &b [*a,*a,*a,*a,*a,*a,*a,*a]\n"
					       "x-a: &a [*b,*b,*b,*b,*b,*b,*b,*b]\n",
					       6, "rules: [{<<: *a}]")),
		       "aliases expand the config past the limit");
	assert_refused(parse("f.yml", repeated("x-a:\n", "- &a b\n", 257, "")), "more anchors");
}

static void test_errors_past_the_fiftieth_are_only_counted(void **state)
{
	struct config config = parse("f", repeated("", "x\n", 100000, ""));

	(void)state;
	assert_int_equal(config.error_count, 100000);
	assert_contains(config.errors, "f:50: error");
	assert_contains(config.errors, "errors not shown: 99950\n");
	assert_in_range(strlen(config.errors), 1, 16384);
	config_free(&config);
}

static void test_utf16_and_nul_bytes_are_named(void **state)
{
	static const struct {
		const char *bytes;
		size_t length;
		const char *message;
	} cases[] = {
		{ "\xff\xfe*\0 \0", 6, "f:1: error: the file is in UTF-16" },
		{ "\0*\0 ", 4, "UTF-16" },
		{ "*\0 \0", 4, "UTF-16" },
		{ "* * * *\n\0", 9, "f:2: error: the line holds a NUL" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_refused(load((struct config_sources){ .file = "f",
							     .contents = cases[i].bytes,
							     .contents_length = cases[i].length }),
			       cases[i].message);
}

static void test_only_a_regular_file_is_read(void **state)
{
	char folder[] = "/tmp/lfi-test-XXXXXX";
	char path[64];

	(void)state;
	assert_non_null(mkdtemp(folder));
	snprintf(path, sizeof(path), "%s/a b.conf", folder);
	assert_refused(load_path(folder), "is a folder");
	assert_refused(load_path("/dev/zero"), "is a device");
	assert_int_equal(load_path("/dev/null").error_count, 0);
	errno = EDOM;
	assert_refused(load_path(path), "a b.conf: error: cannot read the config: No such file");
	assert_int_equal(errno, EDOM);
	assert_int_equal(mkfifo(path, 0600), 0);
	assert_refused(load_path(path), "is a FIFO");
	assert_int_equal(unlink(path), 0);

	FILE *file = fopen(path, "w");

	assert_non_null(file);
	fputs("* * * msg\n* * * mgs", file);
	assert_int_equal(fclose(file), 0);
	assert_refused(load_path(path), "a b.conf:2: error: unknown op 'mgs'");
	assert_int_equal(truncate(path, CONFIG_MAX_BYTES + 1), 0);
	assert_refused(load_path(path), "1 MiB");
	assert_int_equal(unlink(path), 0);
	assert_int_equal(rmdir(folder), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_config_may_have_1_mib),
		cmocka_unit_test(test_a_line_may_have_4096_bytes),
		cmocka_unit_test(test_a_config_may_have_4096_rules),
		cmocka_unit_test(test_yaml_may_be_16_deep),
		cmocka_unit_test(test_yaml_aliases_are_bounded),
		cmocka_unit_test(test_errors_past_the_fiftieth_are_only_counted),
		cmocka_unit_test(test_utf16_and_nul_bytes_are_named),
		cmocka_unit_test(test_only_a_regular_file_is_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
