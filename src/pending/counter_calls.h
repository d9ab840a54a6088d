/*
 * The handlers of a counter that a rule may add errors to. When lfi turns a receive's completion
 * into an error, the provider has counted a success already, which these hide from the program.
 */
#ifndef LFI_PENDING_COUNTER_CALLS_H
#define LFI_PENDING_COUNTER_CALLS_H

#include "ops/call.h"

int64_t counter_read(struct call *call);
int64_t counter_readerr(struct call *call);
int64_t counter_add(struct call *call);
int64_t counter_set(struct call *call);
int64_t counter_seterr(struct call *call);
int64_t counter_wait(struct call *call);

#endif
