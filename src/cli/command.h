/* A command of `lfi`: one file, and one row of the table in main.c. */
#ifndef LFI_CLI_COMMAND_H
#define LFI_CLI_COMMAND_H

#include "base/macros.h"

struct command {
	const char *name;
	const char *synopsis; /* what follows "lfi NAME" */
	const char *summary;  /* one line, for `lfi --help` */
	const char *help;     /* follows the synopsis in `lfi NAME --help` */
	/* argv[0] is the command's name. Returns the exit status. */
	int (*run)(int argc, char **argv);
};

/* Prints the message and the command's synopsis to stderr. Returns 2. */
int usage_error(const struct command *command, const char *format, ...) PRINTF_LIKE(2, 3);

extern const struct command arm_command;
extern const struct command check_command;
extern const struct command clean_command;
extern const struct command diff_command;
extern const struct command disarm_command;
extern const struct command explain_command;
extern const struct command log_command;
extern const struct command ops_command;
extern const struct command report_command;
extern const struct command run_command;
extern const struct command set_command;
extern const struct command sweep_command;
extern const struct command top_command;
extern const struct command vary_command;
extern const struct command why_command;

#endif
