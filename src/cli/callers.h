/* The library cannot safely look up a function's name inside an allocator, so the command does. */
#ifndef LFI_CLI_CALLERS_H
#define LFI_CLI_CALLERS_H

#include "results/reader/job.h"

/* Turns a warning's last words, "from /PATH+0xADDRESS", into "from NAME() at /PATH+0xADDRESS". */
void name_callers(struct job *job);

#endif
