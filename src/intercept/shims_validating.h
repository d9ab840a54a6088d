/* The shims of a validated channel for plain posts and for polls, which spare most the full checks.
 */
#ifndef LFI_INTERCEPT_SHIMS_VALIDATING_H
#define LFI_INTERCEPT_SHIMS_VALIDATING_H

#include "ops/ops.h"

/* For a plan that has an inner shim. NULL for any other op. */
void *shim_validating(enum op op);

#endif
