/* The formats of `lfi report`, by name. */
#ifndef LFI_OUTPUT_FORMAT_H
#define LFI_OUTPUT_FORMAT_H

#include "output/report.h"

struct report_format {
	const char *name;
	report_fn *write;
};

extern const struct report_format report_formats[];
extern const size_t report_format_count;

#endif
