#include "cli/sweep/describe.h"

#include <stdlib.h>

#include "base/compat.h"
#include "base/value.h"
#include "output/unicode.h"

#define TAIL_LINES 8

struct label signal_label(int number)
{
	const char *name = sigabbrev_np(number);
	struct label label;

	if (name)
		snprintf(label.text, sizeof(label.text), "SIG%s", name);
	else
		snprintf(label.text, sizeof(label.text), "signal %d", number);
	return label;
}

struct label outcome_label(const struct trial *trial)
{
	struct label label = { "survived" };

	if (trial->outcome == OUTCOME_CRASH)
		snprintf(label.text, sizeof(label.text), "crash (%.20s)",
			 signal_label(trial->signal).text);
	else if (trial->outcome == OUTCOME_HANG)
		snprintf(label.text, sizeof(label.text), "hang (ended after %.20s)",
			 as_duration(trial->ending.duration_ns).text);
	else if (trial->outcome == OUTCOME_ERROR)
		snprintf(label.text, sizeof(label.text), "clean error (status %d)", trial->status);
	else if (trial->outcome == OUTCOME_UNDELIVERED)
		label = (struct label){ "fault not delivered" };
	return label;
}

void text_add_site(struct text *text, const struct site *site)
{
	const struct caller *caller = site->caller;

	text_add(text, site->op);
	if (caller) {
		text_add(text, " in ");
		text_add(text, *caller->function ? caller->function : "an unnamed function");
		text_add(text, " at ");
		text_add(text, basename(*caller->source ? caller->source : caller->object));
		if (!*caller->source) {
			text_add(text, "+");
			text_add_hex(text, caller->address);
		}
	}
	if (site->rank >= 0) {
		text_add(text, ", rank ");
		text_add_signed(text, site->rank);
	}
}

void print_tail(FILE *stream, const struct trial *trial)
{
	char copy[sizeof(trial->ending.tail)], safe[4 * sizeof(copy)], *rest = NULL;
	const char *lines[TAIL_LINES];
	size_t count = 0;

	memcpy(copy, trial->ending.tail, sizeof(copy));
	for (char *line = strtok_r(copy, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
		lines[count++ % TAIL_LINES] = line;
	for (size_t i = count > TAIL_LINES ? count - TAIL_LINES : 0; i < count; i++) {
		struct text text = TEXT_IN(safe);

		text_add_printable(&text, lines[i % TAIL_LINES], environment_is_utf8());
		fprintf(stream, "    | %s\n", text_string(&text));
	}
}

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
