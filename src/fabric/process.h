/* The config as it applies to this process, from start to exit and across fork. */
#ifndef LFI_FABRIC_PROCESS_H
#define LFI_FABRIC_PROCESS_H

#include "actions/call.h"
#include "base/say.h"
#include "rules/config.h"

struct process {
	struct config config;
	bool matched; /* some rule applies; otherwise the arrays are NULL */
	bool *applies;
	struct live_rule *rules;
	uint32_t generation; /* counts forks */
};

extern struct process process;

/* Reads the config, the first time. Another library's constructor may get here before lfi's. */
void process_init(void);

/* Reports a bad config, the first time. Programs that never use libfabric must stay quiet. */
void process_meets_libfabric(void);

/* Makes the result file, the first time and again after a fork. */
void process_publish(void);

void process_exit(void);

#define TRACE(...)                                  \
	do {                                        \
		if (process.config.settings.trace)  \
			say("trace: " __VA_ARGS__); \
	} while (0)

#endif
