/* The report of a study. */
#ifndef LFI_CLI_VARY_REPORT_H
#define LFI_CLI_VARY_REPORT_H

#include "cli/vary/study.h"

/* These write to stdout, and return false if memory ran out. */
bool study_report_text(const struct study *study);
bool study_report_html(const struct study *study);
bool study_report_json(const struct study *study);

#endif
