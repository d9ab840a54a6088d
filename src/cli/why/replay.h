/* Makes a failed fi_getinfo() again, if that is safe, to find the hints and filters to give up. */
#ifndef LFI_CLI_WHY_REPLAY_H
#define LFI_CLI_WHY_REPLAY_H

#include "output/verdict/no_provider.h"

void replay_refusal(const struct process *process, struct replay *replay);

#endif
