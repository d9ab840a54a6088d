/* The checks that hold a call against the posts that are outstanding. */
#ifndef LFI_ACTIONS_VALIDATE_OUTSTANDING_H
#define LFI_ACTIONS_VALIDATE_OUTSTANDING_H

#include "actions/validate/state.h"

void outstanding_check_post(struct checked_call *checked);
/* The provider has taken it. */
void outstanding_note_post(struct checked_call *checked);

void outstanding_check_region_close(const struct checked_call *checked);

#endif
