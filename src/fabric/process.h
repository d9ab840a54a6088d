/* The config as it applies to this process, from its start and across fork. */
#ifndef LFI_FABRIC_PROCESS_H
#define LFI_FABRIC_PROCESS_H

#include "actions/call.h"
#include "base/say.h"
#include "rules/config.h"

struct process {
	struct config config;
	bool matched;  /* some rule applies; otherwise the arrays may be NULL */
	bool confined; /* the config has a `hook` rule, so hooks run only where one matches */
	bool *applies;
	struct live_rule *rules;
	char *output_folder; /* absolute */
	uint32_t generation; /* counts forks */
};

extern struct process process;

/* Reads the config, the first time. Another library's constructor may get here before lfi's. */
void process_init(void);

/* For the constructor: process_init(), unless a glance shows that no rule can match. */
void process_start(void);

/* Reports a bad config, the first time. Programs that never use libfabric must stay quiet. */
void process_meets_libfabric(void);

/* A fault of the config that shows only when it is used. From now on no rule or hook applies. */
void process_reject_config(const char *place, const char *cause);

/* To be called after a consumer has registered. */
void process_welcome_consumer(void);

/* Whether some rule or consumer applies to this process. */
bool process_is_active(void);

#define TRACE(...)                                  \
	do {                                        \
		if (process.config.settings.trace)  \
			say("trace: " __VA_ARGS__); \
	} while (0)

#endif
