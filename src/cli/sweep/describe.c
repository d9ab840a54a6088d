#include "cli/sweep/describe.h"

#include <stdlib.h>
#include <sys/wait.h>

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

static void add_cause(struct text *text, const struct cause *cause)
{
	if (cause->kind == CAUSE_SANITIZER)
		text_add_bytes(text, cause->report.summary, strcspn(cause->report.summary, ":"));
	else if (cause->kind == CAUSE_UNKNOWN)
		text_add(text, "unknown cause");
	else
		text_add(text, signal_label(cause->signal).text);
	if (*cause->program) {
		text_add(text, " in ");
		text_add(text, cause->program);
	}
}

struct outcome_label outcome_label(const struct trial *trial)
{
	static const char *const openings[OUTCOME_COUNT] = {
		[OUTCOME_CRASH] = "crash (",	   [OUTCOME_HANG] = "hang (ended after ",
		[OUTCOME_ERROR] = "clean error (", [OUTCOME_UNDELIVERED] = "fault not delivered",
		[OUTCOME_SURVIVED] = "survived",
	};
	struct outcome_label label;
	struct text text = TEXT_IN(label.text);

	text_add(&text, openings[trial->outcome]);
	if (trial->outcome == OUTCOME_HANG) {
		text_add(&text, as_duration(trial->ending.duration_ns).text);
	} else if (trial->cause.kind != CAUSE_NONE) {
		add_cause(&text, &trial->cause);
	} else if (WIFSIGNALED(trial->ending.wait_status)) {
		text_add(&text, "killed by the rule");
	} else if (trial->outcome == OUTCOME_ERROR) {
		text_add(&text, "status ");
		text_add_signed(&text, trial->status);
	}
	text_add(&text, strchr(openings[trial->outcome], '(') ? ")" : "");
	text_string(&text);
	return label;
}

void text_add_caller(struct text *text, const struct caller *caller)
{
	const struct source_frame *source = &caller->source;

	text_add(text, source->function ? source->function : "an unnamed function");
	text_add(text, " at ");
	if (source->file) {
		text_add(text, basename(source->file));
		text_add(text, ":");
		text_add_decimal(text, source->line);
	} else {
		text_add(text, basename(caller->object));
		text_add(text, "+");
		text_add_hex(text, caller->address);
		text_add(text, caller->has_changed ? " (changed since the run)" : "");
	}
}

void text_add_site(struct text *text, const struct site *site)
{
	text_add(text, site->op);
	if (site->callers.count) {
		text_add(text, " in ");
		text_add_caller(text, site->callers.list);
	}
	if (site->rank >= 0) {
		text_add(text, ", rank ");
		text_add_signed(text, site->rank);
	}
}

/* In a terminal, a program's line is not wrapped. */
static void print_line(struct page *page, const char *mark, const char *line)
{
	char safe[4 * WATCH_TAIL_SIZE + 1];
	struct text text = TEXT_IN(safe);

	text_add_printable(&text, line, page->markup || environment_is_utf8());
	if (page->markup)
		page_paragraph(page, mark, "%s", text_string(&text));
	else
		page_print(page, "%s%s\n", mark, text_string(&text));
}

void print_output(struct page *page, const struct trial *trial)
{
	char copy[sizeof(trial->ending.tail)], *rest = NULL;
	const char *lines[TAIL_LINES];
	size_t count = 0;

	memcpy(copy, trial->ending.tail, sizeof(copy));
	for (char *line = strtok_r(copy, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
		lines[count++ % TAIL_LINES] = line;
	for (size_t i = count > TAIL_LINES ? count - TAIL_LINES : 0; i < count; i++)
		print_line(page, "    | ", lines[i % TAIL_LINES]);
	if (trial->cause.kind == CAUSE_SANITIZER)
		print_line(page, "  ", trial->cause.report.summary);
	if (trial->cause.kind == CAUSE_UNKNOWN)
		print_line(
			page, "  ",
			"it did not call exit(), unlike without the fault, and lfi could not learn how it ended");
}
