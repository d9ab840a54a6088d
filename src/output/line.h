/* The line format of `log`. It neither allocates nor calls stdio. */
#ifndef LFI_OUTPUT_LINE_H
#define LFI_OUTPUT_LINE_H

#include "base/text.h"
#include "results/event.h"

/* No line is longer. */
#define LINE_MAX_BYTES 1024

/* Adds the line and its newline. @rank is -1 for none. */
void line_format(struct text *text, const struct event *event, const struct event_shape *shape,
		 int32_t rank, int32_t pid);

#endif
