/* Lets a command that runs until it is told to stop finish its output first. */
#ifndef LFI_CLI_INTERRUPT_H
#define LFI_CLI_INTERRUPT_H

#include <stdbool.h>

/* The first SIGINT, SIGTERM or SIGHUP is only noted. A second of the kind ends the process. */
void catch_interrupts(void);
bool was_interrupted(void);

#endif
