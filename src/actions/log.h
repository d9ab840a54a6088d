/* The `log` action. */
#ifndef LFI_ACTIONS_LOG_H
#define LFI_ACTIONS_LOG_H

#include "actions/action.h"
#include "actions/call.h"

#define LOG_RUN_COUNT 16

/*
 * A thread's runs of -FI_EAGAIN that are not printed yet. There are several, since a retry loop
 * alternates between its post and its polls.
 */
struct log_runs {
	bool busy; /* exit() flushes other threads' runs */
	uint32_t count;
	uint64_t patience_ns;
	struct log_run {
		struct log_sink *sink;
		struct event event;
	} runs[LOG_RUN_COUNT];
};

extern const struct action log_action;

void log_flush(struct log_runs *runs);

#endif
