#include "rules/load.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "output/unicode.h"

#define MESSAGE_SIZE 1024

/* Without memory the line is lost, but it is still counted. */
static void append_line(char **messages, const char *line)
{
	char buffer[2 * MESSAGE_SIZE];
	struct text text = TEXT_IN(buffer);
	const size_t used = *messages ? strlen(*messages) : 0;

	text_add_printable(&text, line, environment_is_utf8());
	char *grown = realloc(*messages, used + text.length + 2);

	if (!grown)
		return;
	memcpy(grown + used, buffer, text.length);
	memcpy(grown + used + text.length, "\n", 2);
	*messages = grown;
}

PRINTF_LIKE(3, 0)
static void append_formatted(char **messages, const char *start, const char *format,
			     va_list arguments)
{
	char line[MESSAGE_SIZE];
	struct text text = TEXT_IN(line);

	text_add(&text, start);
	vsnprintf(line + text.length, sizeof(line) - text.length, format, arguments);
	append_line(messages, line);
}

PRINTF_LIKE(3, 0)
static bool report(struct load *load, bool is_error, const char *format, va_list arguments)
{
	struct config *config = load->config;
	const size_t count = is_error ? ++config->error_count : ++config->warning_count;
	char start[MESSAGE_SIZE / 2];
	struct text text = TEXT_IN(start);

	load->last_messages = NULL;
	if (count > CONFIG_MAX_MESSAGES)
		return false;
	load->last_messages = is_error ? &config->errors : &config->warnings;
	text_add_bytes(&text, load->file, strnlen(load->file, sizeof(start) - 32));
	if (load->line) {
		text_add(&text, ":");
		text_add_decimal(&text, load->line);
	}
	text_add(&text, is_error ? ": error: " : ": warning: ");
	append_formatted(load->last_messages, text_string(&text), format, arguments);
	return true;
}

bool load_error(struct load *load, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const bool kept = report(load, true, format, arguments);

	va_end(arguments);
	return kept;
}

bool load_warning(struct load *load, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const bool kept = report(load, false, format, arguments);

	va_end(arguments);
	return kept;
}

void load_hint(struct load *load, const char *format, ...)
{
	va_list arguments;

	if (!load->last_messages)
		return;
	va_start(arguments, format);
	append_formatted(load->last_messages, "  hint: ", format, arguments);
	va_end(arguments);
}

void load_hint_nearest(struct load *load, const struct suggestion *nearest, const char *otherwise)
{
	if (nearest->best[0])
		load_hint(load, "did you mean '%s'?", nearest->best);
	else
		load_hint(load, "%s", otherwise);
}

static void append_remainder(char **messages, size_t count, const char *kind)
{
	char line[64];

	if (count <= CONFIG_MAX_MESSAGES)
		return;
	snprintf(line, sizeof(line), "%s not shown: %zu", kind, count - CONFIG_MAX_MESSAGES);
	append_line(messages, line);
}

void load_finish_messages(struct load *load)
{
	append_remainder(&load->config->errors, load->config->error_count, "errors");
	append_remainder(&load->config->warnings, load->config->warning_count, "warnings");
}

void *load_check_memory(struct load *load, void *memory)
{
	if (!memory && !load->stopped) {
		load_error(load, "out of memory");
		load->stopped = true;
	}
	return memory;
}

char *load_copy(struct load *load, struct span text)
{
	return load_check_memory(load, strndup(text.start, text.length));
}
