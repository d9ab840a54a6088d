/* Takes a call from one consumer's hook to the next, and then to the provider. */
#ifndef LFI_INTERCEPT_HOOKS_H
#define LFI_INTERCEPT_HOOKS_H

#include <lfi/lfi.h>

#include "ops/call.h"

#define AS_HOOK(id, function) ((__typeof__(((struct lfi_hooks *)0)->id))(function))

/* Passes the call through call->hooks, and then through a handler that stands behind them. */
int64_t hooks_pass(struct call *call);

/* Passes a call that lfi makes during @call through the same hooks, and on to the provider. */
int64_t hooks_pass_another(const struct call *call, enum op op, struct object *object,
			   union arguments *arguments);

#endif
