/* The report of a sweep. */
#ifndef LFI_CLI_SWEEP_REPORT_H
#define LFI_CLI_SWEEP_REPORT_H

#include "cli/sweep/sweep.h"

/*
 * A shell command that repeats the first run of @finding; to free(). NULL without memory. One that
 * is @for_terminal has $'...' where a word is not printable, which some older shells lack.
 */
char *reproducing_command(const struct sweep *sweep, const struct finding *finding,
			  bool for_terminal);

/* One word of such a command. */
void print_quoted(FILE *stream, const char *word, bool for_terminal);

/* These write to stdout, and return false if memory ran out. */
bool sweep_report_text(const struct sweep *sweep);
bool sweep_report_json(const struct sweep *sweep);

#endif
