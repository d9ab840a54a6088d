/* What the file behind a command says about how it will be loaded. */
#ifndef LFI_CLI_EXECUTABLE_H
#define LFI_CLI_EXECUTABLE_H

#include <limits.h>
#include <stdbool.h>

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

struct executable {
	char path[PATH_MAX];  /* of a script, its interpreter's */
	const char *obstacle; /* what keeps a preload out, to follow "is"; or NULL */
	bool holds_libfabric; /* linked in statically */
};

/* Finds @command as execvp() would. Of a file that cannot be read, only the mode is judged. */
void executable_inspect(struct executable *executable, const char *command);

/* Looks for a program in a list like PATH. */
bool executable_find_in(const char *folders, const char *name, char path[PATH_MAX]);

/* Says that exec failed with @error, and returns the status that env(1) would exit with. */
int executable_failed(const char *program, int error);

#endif
