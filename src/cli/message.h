/* The command's own messages. */
#ifndef LFI_CLI_MESSAGE_H
#define LFI_CLI_MESSAGE_H

#include <stdbool.h>
#include <stdio.h>

#include "cli/command.h"

#define EXIT_USAGE 2

/* One line on stderr after "lfi: ". Paths and arguments in it are made safe for a terminal. */
void tell(const char *format, ...) PRINTF_LIKE(1, 2);

bool is_help_option(const char *argument);
/* Returns 0. */
int print_help(const struct command *command);

/*
 * Answers getopt_long()'s '?' or ':' with a usage error, or with the help if that was asked for.
 * Returns the exit status. The option string must start with ':'.
 */
int option_error(const struct command *command, int answer, char **argv);

#endif
