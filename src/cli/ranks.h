/* Tells whether a launcher started this command as one of several ranks, and names their job. */
#ifndef LFI_CLI_RANKS_H
#define LFI_CLI_RANKS_H

#include <stdbool.h>

#include "cli/runs.h"

enum role {
	ROLE_ALONE,
	ROLE_FIRST_RANK,
	ROLE_OTHER_RANK,
};

/* For a rank, also gives a run id that the others arrive at too, at least those on this host. */
enum role find_role(char id[RUN_ID_SIZE]);

#endif
