/* What a config holds once it has been read. config.h reads one. */
#ifndef LFI_RULES_CONFIG_DATA_H
#define LFI_RULES_CONFIG_DATA_H

#include <stdbool.h>
#include <stddef.h>

#include "actions/rule.h"
#include "base/text.h"

#define CONFIG_MAX_BYTES ((size_t)1 << 20)
#define CONFIG_MAX_LINE 4096
/* Errors past this many are counted but not spelled out; likewise warnings. */
#define CONFIG_MAX_MESSAGES 50

struct settings {
	char *output; /* as given; NULL for the default folder */
	uint64_t ring_bytes;
	bool summary;
	bool strict;
	bool disable;
	bool trace;
};

struct config {
	struct rule *rules; /* none if there is any error */
	size_t rule_count;
	struct settings settings; /* what could be read, even if there is an error */
	size_t error_count;
	size_t warning_count;
	/* "FILE:LINE: error: cause\n  hint: ...\n" for each, fit for a terminal; NULL for none. */
	char *errors;
	char *warnings;
};

/* Adds the names of @actions, a set of BIT(enum action_id), as "log,fail-inject". */
void text_add_actions(struct text *text, uint32_t action_set);

#endif
