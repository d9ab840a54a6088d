/* Words for the runs of a sweep. */
#ifndef LFI_CLI_SWEEP_DESCRIBE_H
#define LFI_CLI_SWEEP_DESCRIBE_H

#include <stdio.h>

#include "base/text.h"
#include "cli/sweep/trial.h"
#include "output/text/page.h"
#include "output/text/units.h"

/* "SIGSEGV" */
struct label signal_label(int number);

struct outcome_label {
	char text[160];
};

/* "crash (SIGSEGV in server)". This and the next two may hold any bytes. */
struct outcome_label outcome_label(const struct trial *trial);
/* "greet at app.c:12" */
void text_add_caller(struct text *text, const struct caller *caller);
/* "fi_send in greet at app.c:12" */
void text_add_site(struct text *text, const struct site *site);
/* The last lines of the command's output, and the summary of a sanitizer's report. */
void print_output(struct page *page, const struct trial *trial);

#endif
