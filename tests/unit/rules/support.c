#include "support.h"

struct config parse(const char *file, const char *text)
{
	const struct config_sources sources = {
		.file = file,
		.contents = text,
		.contents_length = strlen(text),
		.want_warnings = true,
	};
	struct config config;

	config_load(&config, &sources);
	return config;
}

struct config parse_valid(const char *file, const char *text)
{
	const struct config config = parse(file, text);

	if (config.error_count)
		fail_msg("%.200s\ngave\n%s", text, config.errors);
	return config;
}

void assert_contains(const char *text, const char *expected)
{
	if (!text || !strstr(text, expected))
		fail_msg("expected \"%s\" in\n%s", expected, text ? text : "(nothing)");
}

void assert_refused(struct config config, const char *expected)
{
	assert_contains(config.errors, expected);
	if (config.error_count != 1)
		fail_msg("expected one error, not\n%s", config.errors);
	assert_int_equal(config.rule_count, 0);
	config_free(&config);
}

void assert_ops(const struct op_mask *ops, const char *expected)
{
	char buffer[4096];
	struct text names = TEXT_IN(buffer);

	for_each_op(op) {
		if (op_mask_has(ops, op)) {
			text_add(&names, names.length ? " " : "");
			text_add(&names, op_infos[op].name);
		}
	}
	assert_string_equal(text_string(&names), expected);
}
