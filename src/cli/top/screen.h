/* The terminal of `lfi top`. */
#ifndef LFI_CLI_TOP_SCREEN_H
#define LFI_CLI_TOP_SCREEN_H

#include "cli/top/frame.h"

/* Start from a zeroed one. */
struct view {
	struct screen *terminal;
	bool utf8;
	enum pane_id focus;
	size_t first_rows[PANE_COUNT];
	size_t first_column;
	size_t page_rows; /* that the focused pane showed last */
};

/* False if the terminal is of no use. */
bool view_open(struct view *view);
/* Shows @frame and answers keys until @deadline_ns on the monotonic clock. False to quit. */
bool view_show(struct view *view, const struct frame *frame, uint64_t deadline_ns);
void view_close(struct view *view);

#endif
