/* Takes a transmit from the program. */
#ifndef LFI_ACTIONS_LINK_KEEP_H
#define LFI_ACTIONS_LINK_KEEP_H

#include "ops/call.h"

/*
 * Keeps the transmit if a rule asks for that, or if an earlier one to its peer is kept, and sets
 * the call's result. False if it is for the provider now. The caller holds LOCK_LINK.
 */
bool keep_transmit(struct call *call);

#endif
