/* Run time against the option's value, as a picture in an HTML page. */
#ifndef LFI_CLI_VARY_CURVE_H
#define LFI_CLI_VARY_CURVE_H

#include "cli/vary/study.h"
#include "output/text/page.h"

/* Some run of @study has passed. */
void write_curve(struct page *page, const struct study *study);

#endif
