/* Words for the runs of a sweep, and its report. */
#ifndef LFI_CLI_SWEEP_DESCRIBE_H
#define LFI_CLI_SWEEP_DESCRIBE_H

#include <stdio.h>

#include "base/text.h"
#include "cli/sweep/sweep.h"
#include "output/text/units.h"

/* "SIGSEGV" */
struct label signal_label(int number);
/* "crash (SIGSEGV)" */
struct label outcome_label(const struct trial *trial);
/* "fi_send in greet at app.c:12" */
void text_add_site(struct text *text, const struct site *site);
/* The last lines of the command's output. */
void print_tail(FILE *stream, const struct trial *trial);
/* A shell command that repeats the first run of @finding; to free(). NULL without memory. */
char *reproducing_command(const struct sweep *sweep, const struct finding *finding);

/* These write to stdout, and return false if memory ran out. */
bool sweep_report_text(const struct sweep *sweep);
bool sweep_report_json(const struct sweep *sweep);

#endif
