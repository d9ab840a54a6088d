/* The config as it applies to this process. */
#ifndef LFI_INTERCEPT_APPLIED_H
#define LFI_INTERCEPT_APPLIED_H

#include "actions/action.h"
#include "base/say.h"
#include "rules/config.h"

struct applied_config {
	struct config config;
	bool matched;	/* some rule applies; otherwise the arrays may be NULL */
	bool confined;	/* the config has a `hook` rule, so hooks run only where one matches */
	bool is_active; /* some rule or consumer applies, and lfi is ready for calls */
	bool *applies;
	struct live_rule *rules;
	uint32_t actions;    /* of the rules that apply */
	char *output_folder; /* absolute */
};

extern struct applied_config process;

static inline bool process_is_active(void)
{
	return ACQUIRE(&process.is_active);
}

/* Prints the config's errors, the first time, and ends the process under `strict`. */
void process_report_errors(void);

/* A fault of the config that shows only when it is used. From now on no rule or hook applies. */
void process_reject_config(const char *place, const char *cause);

#define TRACE(...)                                  \
	do {                                        \
		if (process.config.settings.trace)  \
			say("trace: " __VA_ARGS__); \
	} while (0)

#endif
