#include "cli/sweep/report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/value.h"
#include "output/unicode.h"

static bool is_printable(const char *word)
{
	while (*word) {
		uint32_t code;
		const size_t length = utf8_decode(word, &code);

		if (!length || is_control(code) || (length > 1 && !environment_is_utf8()))
			return false;
		word += length;
	}
	return true;
}

/* Shells differ on where \x ends, but an octal escape has at most three digits. */
static void print_escaped(FILE *stream, const char *word)
{
	fputs("$'", stream);
	for (const char *at = word; *at; at++)
		if (*at < ' ' || *at > '~' || *at == '\'' || *at == '\\')
			fprintf(stream, "\\%03o", (uint8_t)*at);
		else
			fputc(*at, stream);
	fputc('\'', stream);
}

void print_quoted(FILE *stream, const char *word, bool for_terminal)
{
	bool is_plain = *word;

	for (const char *at = word; *at; at++)
		is_plain &= is_name_character(*at) || strchr("./,:=+@%", *at);
	if (is_plain) {
		fputs(word, stream);
		return;
	}
	if (for_terminal && !is_printable(word)) {
		print_escaped(stream, word);
		return;
	}
	fputc('\'', stream);
	for (const char *at = word; *at; at++)
		if (*at == '\'')
			fputs("'\\''", stream);
		else
			fputc(*at, stream);
	fputc('\'', stream);
}

static void print_command(FILE *stream, const struct trial *trial, const char *rule, char **command,
			  bool for_terminal)
{
	/* A sweep runs with its one rule, but `lfi run` would add those of this file. */
	if (getenv("LFI_CONFIG"))
		fputs("LFI_CONFIG= ", stream);
	if (trial->cause.kind != CAUSE_NONE)
		fputs(PLAIN_CRASH_VARIABLE "=1 ", stream);
	print_quoted(stream, program_invocation_name, for_terminal);
	fputs(" run -e ", stream);
	print_quoted(stream, rule, for_terminal);
	fputs(" --", stream);
	for (; *command; command++) {
		fputc(' ', stream);
		print_quoted(stream, *command, for_terminal);
	}
}

char *reproducing_command(const struct sweep *sweep, const struct finding *finding,
			  bool for_terminal)
{
	char *rule = finding->count ? sweep_rule_at(sweep, finding->numbers[0]) : NULL;
	char *command = NULL;
	size_t length;
	FILE *stream = rule ? open_memstream(&command, &length) : NULL;

	if (stream) {
		print_command(stream, &finding->first, rule, sweep->command, for_terminal);
		fclose(stream);
	}
	free(rule);
	return command;
}
