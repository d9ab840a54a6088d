/* Where log lines go: stderr or a file, shared by the rules that name it. */
#ifndef LFI_ACTIONS_LOG_SINK_H
#define LFI_ACTIONS_LOG_SINK_H

#include <sys/types.h>

#include "actions/action.h"

struct log_sink {
	struct log_sink *next;
	uint64_t bit; /* for call.logged_to; 0 after the 64th sink */
	int fd;	      /* -1 once it has failed; for stderr a copy of it, or -1 */
	bool is_regular;
	bool raises_no_signal; /* a regular file, with no limit on its size */
	bool said_failed;
	uint64_t checked_ns;
	dev_t device;
	ino_t inode;
	char path[]; /* empty for stderr */
};

/* NULL without memory. */
struct log_sink *sink_of(struct live_rule *rule);

/* One write for whole lines, so that the lines of threads and processes do not mix. */
void sink_write(struct log_sink *sink, const char *line, size_t length, uint64_t now_ns);

/* The child of a fork opens its own, since their paths may expand differently. */
void sinks_watch_forks(void);

#endif
