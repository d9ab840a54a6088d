/* What `lfi top` shows at one moment, as text that is safe for a terminal. */
#ifndef LFI_CLI_TOP_FRAME_H
#define LFI_CLI_TOP_FRAME_H

#include "cli/top/rates.h"

enum pane_id {
	PANE_OUTSTANDING,
	PANE_PROCESSES,
	PANE_OPS,
	PANE_COUNT
};

struct pane {
	char heading[160];
	char *text;   /* holds the lines */
	char **lines; /* the first, if any, has the columns' titles */
	size_t line_count;
};

struct frame {
	char summary[512];
	char verdict[2048]; /* empty if there is none */
	struct pane panes[PANE_COUNT];
};

/* False if memory ran out. The frame is to be freed either way. */
bool frame_build(struct frame *frame, const struct samples *samples, const char *path, bool utf8);
void frame_free(struct frame *frame);

#endif
