/* The checks on how a program waits: `unended-batch`, `unread-error`, `no-wait-object`. */
#ifndef LFI_ACTIONS_VALIDATE_WAITS_H
#define LFI_ACTIONS_VALIDATE_WAITS_H

#include "actions/validate/state.h"

/* Whether waits_note_poll() has more to do than to look for -FI_EAVAIL. */
bool waits_follow_batch(void);

/* These follow the call. */
void waits_note_post(const struct checked_call *checked, int64_t result);
void waits_note_poll(const struct checked_call *checked, int64_t result);

/* These come before it. */
void waits_check_wait_object(const struct checked_call *checked);
void waits_check_blocking(const struct checked_call *checked);
void waits_note_readerr(const struct checked_call *checked);
void waits_check_close(const struct checked_call *checked);

#endif
