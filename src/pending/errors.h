/* The handlers of a CQ's error entries, some of which lfi has made. */
#ifndef LFI_PENDING_ERRORS_H
#define LFI_PENDING_ERRORS_H

#include "ops/call.h"

int64_t errors_readerr(struct call *call);
int64_t errors_strerror(struct call *call);

#endif
