/* Programs that LD_PRELOAD alone does not reach. */
#ifndef LFI_CLI_REACH_H
#define LFI_CLI_REACH_H

#include <stdbool.h>

/* Says so if nothing will reach @command. */
void reach_warn(const char *command);

/*
 * Adds what @command needs to this process's environment, whose LD_PRELOAD is already set. False,
 * with errno, on failure.
 */
bool reach_arrange(const char *command);

#endif
