#include "cli/sweep/sanitizers.h"

#include <limits.h>
#include <stdlib.h>

#include "base/macros.h"
#include "base/value.h"
#include "results/reader/array.h"
#include "results/reader/read.h"

/* A sanitizer adds .PROGRAM.PID. */
#define LOG_NAME "sanitizer"
#define NAME_END "Sanitizer: "

bool sanitizers_log_to(const char *folder)
{
	static const char *const variables[] = { "ASAN_OPTIONS", "LSAN_OPTIONS", "MSAN_OPTIONS",
						 "TSAN_OPTIONS", "UBSAN_OPTIONS" };
	const char quote = strchr(folder, '"') ? '\'' : '"';
	bool is_set = true;

	/* Their options have no escapes, so the reports then stay on stderr. */
	if (strchr(folder, quote))
		return true;
	for (size_t i = 0; is_set && i < ARRAY_SIZE(variables); i++) {
		const char *present = getenv(variables[i]);
		char *value;

		if (asprintf(&value, "%s:log_exe_name=1:log_path=%c%s/" LOG_NAME "%c",
			     present ? present : "", quote, folder, quote) < 0)
			return false;
		is_set = setenv(variables[i], value, 1) == 0;
		free(value);
	}
	return is_set;
}

/* What follows @label in @line, if it starts with a sanitizer's name; else NULL. */
static const char *after_label(const char *line, const char *label)
{
	const char *at = strstr(line, label), *end = at ? strstr(at, NAME_END) : NULL;

	if (!end)
		return NULL;
	at += strlen(label);
	return strchr(at, ' ') == end + strlen(NAME_END) - 1 ? at : NULL;
}

static struct sanitizer_report *add_report(struct sanitizer_reports *reports, const char *program)
{
	struct sanitizer_report *report = ARRAY_APPEND(reports->list, reports->count);

	if (report)
		snprintf(report->program, sizeof(report->program), "%s", program);
	return report;
}

/* The heading stands in for a summary that never comes, less its addresses and pid. */
static void add_heading(struct sanitizer_reports *reports, const char *heading, const char *program)
{
	struct sanitizer_report *report = add_report(reports, program);
	const char *end = strstr(heading, " on ");

	if (!report)
		return;
	end = end ? end : strstr(heading, " (");
	snprintf(report->summary, sizeof(report->summary), "%.*s",
		 (int)(end ? (size_t)(end - heading) : strlen(heading)), heading);
	report->awaits_summary = true;
}

static void add_summary(struct sanitizer_reports *reports, const char *summary, const char *program)
{
	struct sanitizer_report *report =
		reports->count ? &reports->list[reports->count - 1] : NULL;

	if (!report || !report->awaits_summary || strcmp(report->program, program) != 0)
		report = add_report(reports, program);
	if (!report)
		return;
	snprintf(report->summary, sizeof(report->summary), "%s", summary);
	report->awaits_summary = false;
}

/* gcc's UBSan prints only "FILE:LINE:COLUMN: runtime error: ...", with values that may vary. */
static void add_runtime_error(struct sanitizer_reports *reports, const char *line, const char *end,
			      const char *program)
{
	const char *start = end;
	struct sanitizer_report *report;

	while (start > line && !is_blank(start[-1]))
		start--;
	if (start == end || !(is_digit(end[-1]) || end[-1] == '>' || end[-1] == ')'))
		return;
	report = add_report(reports, program);
	if (report)
		snprintf(report->summary, sizeof(report->summary),
			 "UndefinedBehaviorSanitizer: runtime error at %.*s", (int)(end - start),
			 start);
}

void sanitizers_read_line(struct sanitizer_reports *reports, const char *line, const char *program)
{
	const char *summary = after_label(line, "SUMMARY: ");
	const char *error = after_label(line, "ERROR: ");
	const char *warning = after_label(line, "WARNING: ");
	const char *runtime_error = strstr(line, ": runtime error: ");

	if (summary)
		add_summary(reports, summary, program);
	else if (error)
		add_heading(reports, error, program);
	else if (warning && strstr(warning, "(pid="))
		add_heading(reports, warning, program);
	else if (runtime_error)
		add_runtime_error(reports, line, runtime_error, program);
}

static void read_log(struct sanitizer_reports *reports, int folder, const char *name)
{
	const char *start = name + strlen(LOG_NAME "."), *end = strrchr(start, '.'), *cause;
	char program[PROGRAM_NAME_SIZE], line[LINE_MAX];
	const size_t first = reports->count;
	struct stat file;
	FILE *log = open_regular(folder, name, false, &file, &cause);

	if (!log)
		return;
	snprintf(program, sizeof(program), "%.*s", end ? (int)(end - start) : 0, start);
	while (fgets(line, sizeof(line), log)) {
		line[strcspn(line, "\n")] = '\0';
		sanitizers_read_line(reports, line, program);
	}
	fclose(log);
	for (size_t i = first; end && i < reports->count; i++)
		reports->list[i].pid = (int)strtol(end + 1, NULL, 10);
}

void sanitizers_read_logs(struct sanitizer_reports *reports, const char *folder)
{
	DIR *files = opendir(folder);

	if (!files)
		return;
	for (const struct dirent *entry = readdir(files); entry; entry = readdir(files))
		if (strncmp(entry->d_name, LOG_NAME ".", strlen(LOG_NAME ".")) == 0)
			read_log(reports, dirfd(files), entry->d_name);
	closedir(files);
}

static uint64_t leaked_bytes(const struct sanitizer_report *report)
{
	const char *name_end = strstr(report->summary, NAME_END);

	return name_end && strstr(name_end, " byte(s) leaked")
		       ? strtoull(name_end + strlen(NAME_END), NULL, 10)
		       : 0;
}

/* A run that gives up early may leak less than usual. */
bool sanitizers_is_usual(const struct sanitizer_report *report,
			 const struct sanitizer_reports *usual)
{
	const uint64_t leaked = leaked_bytes(report);

	for (size_t i = 0; i < usual->count; i++)
		if (strcmp(report->program, usual->list[i].program) == 0 &&
		    (leaked ? leaked <= leaked_bytes(&usual->list[i])
			    : strcmp(report->summary, usual->list[i].summary) == 0))
			return true;
	return false;
}

bool sanitizers_tells_signal(const struct sanitizer_report *report, int number)
{
	const char *name_end = strstr(report->summary, NAME_END);
	struct span rest = span_of(name_end ? name_end + strlen(NAME_END) : "");

	return number && signal_named(span_split(&rest, " ")) == number;
}
