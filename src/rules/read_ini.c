/*
 * INI sections, with one-line rules between them. Left to itself, inih splits long lines, cuts
 * section names, hides empty and repeated sections, joins indented lines and ends a value at a ;
 * even inside quotes, all in silence. Upstream's has no way to change that at run time. So
 * next_line() deals with those, and inih gets each KEY = VALUE line only up to its separator.
 */
#include <ini.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "rules/draft.h"
#include "rules/keys.h"
#include "rules/readers.h"
#include "rules/settings.h"
#include "rules/source.h"
#include "rules/words.h"

enum section {
	SECTION_NONE,
	SECTION_SETTINGS,
	SECTION_RULE,
	SECTION_BROKEN, /* its header is reported, and its keys are passed over */
};

struct ini_file {
	struct load *load;
	char *rest;
	enum section section;
	bool section_has_keys;
	uint32_t settings_line;
	char *line; /* the current one, less its comment and the blanks at its ends */
	size_t length;
	char *value; /* in it */
};

static void end_section(struct ini_file *file)
{
	struct load *load = file->load;

	if (file->section == SECTION_RULE && !file->section_has_keys && !load->stopped) {
		const uint32_t line = load->line;

		load->line = load->draft.line;
		load_error(load, "the section is empty");
		load_hint(load, "remove it, or write action = count to count everything");
		load->line = line;
	}
	draft_end(load);
	file->section = SECTION_NONE;
	file->section_has_keys = false;
}

static enum section begin_section(struct ini_file *file, char *header)
{
	struct load *load = file->load;

	if (file->length < 2 || header[file->length - 1] != ']') {
		load_error(load, strchr(header, ']') ? "text follows the section's ]"
						     : "the section's [ has no ]");
		load_hint(load, "write [NAME] on a line of its own");
		return SECTION_BROKEN;
	}
	header[file->length - 1] = '\0';
	const struct span name = span_trim(unquote(header + 1));

	if (!span_is(name, "lfi")) {
		if (!draft_begin(load))
			return SECTION_BROKEN;
		draft_set(load, span_of("name"), name);
		return SECTION_RULE;
	}
	if (file->settings_line) {
		load_error(load, "the section [lfi] is given twice");
		load_hint(load, "the first is on line %" PRIu32, file->settings_line);
	}
	file->settings_line = load->line;
	return SECTION_SETTINGS;
}

/* The KEY of "KEY = VALUE" or "KEY: VALUE"; empty for any other line. */
static struct span leading_key(const char *line)
{
	struct span key = { line, 0 };

	while (is_name_character(line[key.length]))
		key.length++;
	const char *after = line + key.length + strspn(line + key.length, " \t");
	const bool has_colon = *after == ':' && (!after[1] || is_blank(after[1]) ||
						 key_named(key) || is_setting(key));

	return *after == '=' || has_colon ? key : (struct span){ line, 0 };
}

static void report_key_outside_section(struct load *load, struct span key)
{
	load_error(load, QUOTED " is outside any section", SHOW(key));
	if (span_is(key, "rules"))
		load_hint(load, "YAML is read only from a file named *.yaml or *.yml");
	else if (is_setting(key))
		load_hint(load, "settings go after a line [lfi]");
	else
		load_hint(load,
			  "a rule's keys go after a line [NAME]; a one-line rule ends a section");
}

/* In "provider = tcp ;ofi_rxm", the ; may start a comment or a layer. */
static bool comment_may_be_layer(struct load *load, struct span key, const char *comment)
{
	struct span word = span_trim(span_of(comment));

	if (!span_is(key, "provider") || !(span_skip(&word, "ofi_") || span_skip(&word, "rxm") ||
					   span_skip(&word, "rxd") || span_skip(&word, "mrail")))
		return false;
	load_error(load, "the ; after a space is ambiguous: it may start a layer or a comment");
	load_hint(load, "write tcp;ofi_rxm without spaces, or start the comment with #");
	return true;
}

/* Handles every line other than a key in a section. Returns whether it is such a key. */
static bool classify_line(struct ini_file *file, char *line)
{
	struct load *load = file->load;
	char marker = 0;
	const char *comment = cut_comment(line, &marker);

	file->line = line + strspn(line, " \t");
	file->length = span_trim(span_of(file->line)).length;
	file->line[file->length] = '\0';
	if (!file->length)
		return false;
	if (file->line[0] == '[') {
		end_section(file);
		file->section = begin_section(file, file->line);
		return false;
	}
	const struct span key = leading_key(file->line);

	if (!key.length) {
		const size_t errors = load->config->error_count;
		const bool was_in_section = file->section != SECTION_NONE;

		end_section(file);
		read_rule_line(load, file->line);
		/* It may be a mistyped key: do not blame the keys that follow. */
		if (was_in_section && load->config->error_count != errors)
			file->section = SECTION_BROKEN;
		return false;
	}
	file->section_has_keys = true;
	if (file->section == SECTION_NONE) {
		report_key_outside_section(load, key);
		return false;
	}
	return file->section != SECTION_BROKEN && quotes_are_closed(load, file->line) &&
	       !(marker == ';' && comment_may_be_layer(load, key, comment));
}

static char *next_line(char *buffer, int size, void *stream)
{
	struct ini_file *file = stream;
	struct load *load = file->load;

	while (file->rest && !load->stopped) {
		char *line = take_line(&file->rest);

		load->line++;
		if (!line_fits(load, strlen(line)) || !classify_line(file, line))
			continue;
		const struct span key = leading_key(file->line);
		const int room = size - (int)sizeof("=\r\n");

		file->value = strpbrk(file->line, "=:") + 1;
		file->value += strspn(file->value, " \t");
		snprintf(buffer, (size_t)size, "%.*s=", MIN((int)key.length, room), key.start);
		return buffer;
	}
	return NULL;
}

static int take_key(void *stream, const char *section, const char *name, const char *value)
{
	struct ini_file *file = stream;
	const struct span plain = unquote(file->value);

	(void)section;
	(void)value;
	if (file->section == SECTION_SETTINGS)
		setting_set(file->load, span_of(name), plain);
	else
		draft_set(file->load, span_of(name), plain);
	return 1;
}

void read_ini(struct load *load, char *text)
{
	struct ini_file file = { .load = load };

	file.rest = text;
	if (ini_parse_stream(next_line, &file, take_key, &file))
		load_error(load, "inih could not parse the file");
	end_section(&file);
}
