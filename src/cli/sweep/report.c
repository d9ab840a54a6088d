#include "cli/sweep/report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/value.h"

static void print_quoted(FILE *stream, const char *word)
{
	bool is_plain = *word;

	for (const char *at = word; *at; at++)
		is_plain &= is_name_character(*at) || strchr("./,:=+@%", *at);
	if (is_plain) {
		fputs(word, stream);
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

static void print_command(FILE *stream, const struct trial *trial, const char *rule, char **command)
{
	/* A sweep runs with its one rule, but `lfi run` would add those of this file. */
	if (getenv("LFI_CONFIG"))
		fputs("LFI_CONFIG= ", stream);
	if (trial->outcome == OUTCOME_CRASH)
		fputs(PLAIN_CRASH_VARIABLE "=1 ", stream);
	print_quoted(stream, program_invocation_name);
	fputs(" run -e ", stream);
	print_quoted(stream, rule);
	fputs(" --", stream);
	for (; *command; command++) {
		fputc(' ', stream);
		print_quoted(stream, *command);
	}
}

char *reproducing_command(const struct sweep *sweep, const struct finding *finding)
{
	char *rule = finding->count ? sweep_rule_at(sweep, finding->numbers[0]) : NULL;
	char *command = NULL;
	size_t length;
	FILE *stream = rule ? open_memstream(&command, &length) : NULL;

	if (stream) {
		print_command(stream, &finding->first, rule, sweep->command);
		fclose(stream);
	}
	free(rule);
	return command;
}
