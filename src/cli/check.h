/* The rules that a command is given with -c and -e. */
#ifndef LFI_CLI_CHECK_H
#define LFI_CLI_CHECK_H

#include "cli/command.h"
#include "rules/config.h"

struct rule_options {
	const char *file;
	char *lines; /* every -e; the caller frees it */
};

/* Takes the value of -c or -e. Returns 0, or an exit status after a message. */
int rule_options_take(struct rule_options *options, const struct command *command, int letter,
		      const char *value);

/* Puts -c in place of the file of @sources, and -e in place of its lines. */
void rule_options_apply(const struct rule_options *options, struct config_sources *sources);

/* Loads @config and prints its warnings and errors to stderr. Returns whether it is valid. */
bool check_config(struct config *config, const struct config_sources *sources);

/* Prints @string to stdout, made safe for a terminal. */
void print_safely(const char *string);

#endif
