/*
 * A provider's locks may be no-ops, so while a link is busy the program's calls take turns with its
 * posts. A call that began before that needs no turn: it ran beside the program's own call for each
 * kept transmit, so the threading model lets it run beside lfi's.
 */
#ifndef LFI_ACTIONS_LINK_TURNS_H
#define LFI_ACTIONS_LINK_TURNS_H

#include "ops/call.h"

/* Takes a call to the provider and sets its result. With @is_busy, a transmit must be followed. */
typedef void carry_fn(struct call *call, const void *data, bool is_busy);

/* For any call on a channel that has is_linked. */
void turns_take(struct call *call, carry_fn *carry, const void *data);

#endif
