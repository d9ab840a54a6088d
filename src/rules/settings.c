#include "rules/settings.h"

#include <stdlib.h>

#include "rules/keys.h"

struct setting {
	char name[12]; /* "" for one that only its variable sets */
	char variable[16];
	const char *(*parse)(struct load *load, void *member, struct span value);
	size_t offset; /* in struct settings */
	const char *help;
};

static const char *parse_folder(struct load *load, void *member, struct span value)
{
	char **folder = member;
	const char *problem = check_path(value);

	if (!problem) {
		free(*folder);
		*folder = load_copy(load, value);
	}
	return problem;
}

static const char *parse_yes_or_no(struct load *load, void *member, struct span value)
{
	(void)load;
	return parse_switch(value, member);
}

static const char *parse_ring(struct load *load, void *member, struct span value)
{
	uint64_t bytes;
	const char *problem = parse_size(value, &bytes);

	(void)load;
	if (problem)
		return problem;
	if (bytes < BIT(12) || bytes > BIT(31))
		return "it is not from 4k to 2G";
	*(uint64_t *)member = bytes;
	return NULL;
}

#define AT(member) offsetof(struct settings, member)

static const char yes_or_no[] = "write yes, true, on or 1; or no, false, off or 0";

static const struct setting settings[] = {
	{ "output", "LFI_OUTPUT", parse_folder, AT(output), "give the folder's full path" },
	{ "summary", "LFI_SUMMARY", parse_yes_or_no, AT(summary), yes_or_no },
	{ "ring", "LFI_RING", parse_ring, AT(ring_bytes), "ring is a size, such as 16M" },
	{ "strict", "LFI_STRICT", parse_yes_or_no, AT(strict), yes_or_no },
	{ "", "LFI_DISABLE", parse_yes_or_no, AT(disable), yes_or_no },
	{ "", "LFI_TRACE", parse_yes_or_no, AT(trace), yes_or_no },
};

_Static_assert(ARRAY_SIZE(settings) <= MAX_SETTINGS, "load.setting_lines has one for each");

static const struct setting *setting_named(struct span name)
{
	for (size_t i = 0; name.length && i < ARRAY_SIZE(settings); i++) {
		if (span_is(name, settings[i].name))
			return &settings[i];
	}
	return NULL;
}

bool is_setting(struct span name)
{
	return setting_named(name);
}

static void assign(struct load *load, const struct setting *setting, struct span value)
{
	void *member = (char *)&load->config->settings + setting->offset;

	report_bad_value(load, setting->name[0] ? setting->name : "value", value,
			 setting->parse(load, member, value), setting->help);
}

static void report_unknown_setting(struct load *load, struct span name)
{
	struct suggestion nearest = { .word = name };

	if (!load_error(load, "unknown setting " QUOTED, SHOW(name)))
		return;
	if (key_named(name)) {
		load_hint(load, "that key belongs in a rule");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		suggest(&nearest, settings[i].name);
	load_hint_nearest(load, &nearest, "intercept.conf(5) lists the settings");
}

void setting_set(struct load *load, struct span name, struct span value)
{
	const struct setting *setting = setting_named(name);

	if (!setting) {
		report_unknown_setting(load, name);
		return;
	}
	uint32_t *line = &load->setting_lines[setting - settings];

	if (may_assign(load, setting->name, value, *line)) {
		*line = load->line;
		assign(load, setting, value);
	}
}

const char *variable_value(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

void settings_read_variables(struct load *load)
{
	load->line = 0;
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		const char *value = variable_value(settings[i].variable);

		load->file = settings[i].variable;
		if (value)
			assign(load, &settings[i], span_of(value));
	}
}
