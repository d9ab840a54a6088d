/* The handlers of the ops at which a provider looks at, rewrites or replaces its tables. */
#ifndef LFI_INTERCEPT_LIFECYCLE_H
#define LFI_INTERCEPT_LIFECYCLE_H

#include "intercept/handler.h"

extern const struct handler lifecycle_handlers[];

#endif
