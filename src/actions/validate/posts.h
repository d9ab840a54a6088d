/* The checks of a post that need only its arguments, and what was granted, registered or inserted.
 */
#ifndef LFI_ACTIONS_VALIDATE_POSTS_H
#define LFI_ACTIONS_VALIDATE_POSTS_H

#include "actions/validate/state.h"

/* It also sets checked->descs. */
void posts_check(struct checked_call *checked);

#endif
