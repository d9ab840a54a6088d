/* The rules and settings of a process, from every source. Nothing here prints or exits. */
#ifndef LFI_RULES_CONFIG_H
#define LFI_RULES_CONFIG_H

#include "rules/config_data.h"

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

#endif
