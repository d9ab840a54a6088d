/* Runs one search in a child, since libfabric reads its variables only once, and may crash or hang.
 */
#ifndef LFI_CLI_WHY_CHILD_H
#define LFI_CLI_WHY_CHILD_H

#include "output/verdict/no_provider.h"

#define SET_OBSTACLE(replay, ...) \
	snprintf((replay)->obstacle, sizeof((replay)->obstacle), __VA_ARGS__)

/*
 * Loads @setup's libfabric with its variables, less replay->unsets, and fills in the rest of
 * @replay. The child is killed at @deadline, on the monotonic clock.
 */
void child_replay(const struct process_setup *setup, struct replay *replay, uint64_t deadline);

#endif
