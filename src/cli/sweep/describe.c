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
