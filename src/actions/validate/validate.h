/* The `validate` action stands before all rules, so that it sees the program's calls as they are.
 */
#ifndef LFI_ACTIONS_VALIDATE_VALIDATE_H
#define LFI_ACTIONS_VALIDATE_VALIDATE_H

#include "actions/validate/state.h"

/* @checked has its checks, and its call's op, object, arguments and caller. */
void validate_before(struct checked_call *checked);
/* Not after fi_close(). */
void validate_after(struct checked_call *checked, int64_t result);
/* For a thread that leaves a wait without returning from it. */
void validate_abandon(void *checked);

#endif
