/* Notes which code a fault first hit, for `lfi sweep`. */
#ifndef LFI_FABRIC_ORIGIN_H
#define LFI_FABRIC_ORIGIN_H

#include "actions/call.h"

/* Does nothing from the second time on. */
void origin_note(struct live_rule *live, enum op op);

#endif
