/* Prints a comparison. Each returns false if memory ran out. */
#ifndef LFI_CLI_DIFF_REPORT_H
#define LFI_CLI_DIFF_REPORT_H

#include "cli/diff/comparison.h"
#include "output/text/page.h"

bool comparison_print(struct page *page, const struct comparison *comparison);
bool comparison_write_json(FILE *stream, const struct comparison *comparison);

#endif
