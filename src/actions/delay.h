/* The `delay` action. */
#ifndef LFI_ACTIONS_DELAY_H
#define LFI_ACTIONS_DELAY_H

#include "actions/call.h"

/* Notes how long one delay of @live really was. */
void delay_achieved(struct live_rule *live, uint64_t ns);

#endif
