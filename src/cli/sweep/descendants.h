/* The processes that this one started, whatever group or session they moved to. */
#ifndef LFI_CLI_SWEEP_DESCENDANTS_H
#define LFI_CLI_SWEEP_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

/* Makes this process the parent of those that lose theirs. Says why it fails. */
bool descendants_adopt(void);
bool is_descendant(pid_t pid);
void descendants_signal(int number);

#endif
