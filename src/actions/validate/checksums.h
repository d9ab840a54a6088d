/* The check `buffer-changed`: what a transmit sends, at its post and at its completion. */
#ifndef LFI_ACTIONS_VALIDATE_CHECKSUMS_H
#define LFI_ACTIONS_VALIDATE_CHECKSUMS_H

#include "actions/validate/state.h"

void checksums_start(void);

/* For a signalled transmit. NULL if there is nothing to check. free() it, or give it to its op. */
struct checksum *checksum_take(const struct checked_call *checked);

/* Those of the ops that this thread has just ended. */
extern THREAD_LOCAL struct checksum *ended_checksums;
void checksums_compare(void);

#endif
