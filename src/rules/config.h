/* The rules and settings of a process, from every source. Nothing here prints or exits. */
#ifndef LFI_RULES_CONFIG_H
#define LFI_RULES_CONFIG_H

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

struct config_sources {
	const char *file;	 /* NULL: the default file, unless there are lines */
	const char *lines;	 /* rule lines, separated by newline or '|'; or NULL */
	const char *lines_label; /* the FILE of their FILE:LINE, such as "LFI_RULES" */
	bool use_variables;	 /* let LFI_OUTPUT and its kin beat the settings */
	bool want_warnings;
	/* If not NULL, the contents of @file, which is then only a name and is not opened. */
	const char *contents;
	size_t contents_length;
};

/* From LFI_CONFIG and LFI_RULES; empty counts as unset. Set-uid processes see no variable. */
struct config_sources config_sources_from_environment(void);

/* The file that config_load() reads for @sources; NULL for none. */
const char *config_sources_file(const struct config_sources *sources);
bool config_is_yaml(const char *path);

/*
 * Always fills @config. Running out of memory is one more error, whose text may be NULL.
 * Under LFI_DISABLE it reads nothing, unless warnings are wanted.
 */
void config_load(struct config *config, const struct config_sources *sources);
void config_free(struct config *config);

/* Adds the names of @actions, a set of BIT(enum action_id), as "log,fail-inject". */
void text_add_actions(struct text *text, uint32_t action_set);

#endif
