/* Notes when a fault fires, and for `lfi sweep` which processes to watch and which code it hit. */
#ifndef LFI_INTERCEPT_ORIGIN_H
#define LFI_INTERCEPT_ORIGIN_H

#include "actions/action.h"

/* Under a sweep on this host, waits until that can learn how this process ends. */
void origin_announce(void);

/* For each time that a fault fires. */
void origin_note(struct live_rule *live, enum op op);

#endif
