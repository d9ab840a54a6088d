/* What the HTML report says, part by part. Most of it is the text report's. */
#ifndef LFI_OUTPUT_HTML_SECTIONS_H
#define LFI_OUTPUT_HTML_SECTIONS_H

#include "output/text/page.h"

struct report_part {
	const char *section; /* the title of the one that starts here, or NULL */
	void (*print)(struct page *page);
	bool narrows; /* it is also printed for each process, as a job of its own */
};

extern const struct report_part report_parts[];
extern const size_t report_part_count;

#endif
