/* Notes which code a fault first hit, for `lfi sweep`. */
#ifndef LFI_INTERCEPT_ORIGIN_H
#define LFI_INTERCEPT_ORIGIN_H

#include "actions/action.h"

/* Does nothing from the second time on. */
void origin_note(struct live_rule *live, enum op op);

#endif
