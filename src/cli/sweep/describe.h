/* Words for the runs of a sweep. */
#ifndef LFI_CLI_SWEEP_DESCRIBE_H
#define LFI_CLI_SWEEP_DESCRIBE_H

#include <stdio.h>

#include "base/text.h"
#include "cli/sweep/trial.h"
#include "output/text/units.h"

/* "SIGSEGV" */
struct label signal_label(int number);
/* "crash (SIGSEGV)" */
struct label outcome_label(const struct trial *trial);
/* "fi_send in greet at app.c:12" */
void text_add_site(struct text *text, const struct site *site);
/* The last lines of the command's output. */
void print_tail(FILE *stream, const struct trial *trial);
#endif
