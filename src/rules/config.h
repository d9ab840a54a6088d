/* The rules and settings of a process, from every source. Nothing here prints or exits. */
#ifndef LFI_RULES_CONFIG_H
#define LFI_RULES_CONFIG_H

#include <stdbool.h>
#include <stddef.h>

#include "actions/rule.h"

struct settings {
	char *output; /* as given; NULL for the default folder */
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
};

/* From LFI_CONFIG and LFI_RULES; empty counts as unset. Set-uid processes see no variable. */
struct config_sources config_sources_from_environment(void);

/* Always fills @config. Running out of memory is one more error, whose text may be NULL. */
void config_load(struct config *config, const struct config_sources *sources);
void config_free(struct config *config);

#endif
