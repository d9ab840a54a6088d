/* Finds the reports of ASan, LSan, MSan, TSan and UBSan. */
#ifndef LFI_CLI_SWEEP_SANITIZERS_H
#define LFI_CLI_SWEEP_SANITIZERS_H

#include <stdbool.h>
#include <stddef.h>

#define PROGRAM_NAME_SIZE 64

struct sanitizer_report {
	char summary[512];		 /* "AddressSanitizer: SEGV app.c:12 in greet" */
	char program[PROGRAM_NAME_SIZE]; /* empty if it is not known */
	int pid;			 /* 0 if it is not known */
	bool awaits_summary;
};

struct sanitizer_reports {
	struct sanitizer_report *list;
	size_t count;
};

/* Sets the variables that send reports to files in @folder, wherever a script sends stderr. */
bool sanitizers_log_to(const char *folder);
void sanitizers_read_logs(struct sanitizer_reports *reports, const char *folder);
void sanitizers_read_line(struct sanitizer_reports *reports, const char *line, const char *program);

bool sanitizers_is_usual(const struct sanitizer_report *report,
			 const struct sanitizer_reports *usual);
/* Whether it only says that the process got this signal. */
bool sanitizers_tells_signal(const struct sanitizer_report *report, int number);

#endif
