/* Finds the handler of an op. */
#ifndef LFI_INTERCEPT_HANDLERS_H
#define LFI_INTERCEPT_HANDLERS_H

#include "intercept/handler.h"

void handlers_init(void);

/* NULL if calls of @op on @object, which may be NULL, go straight to the provider. */
const struct handler *handler_of(const struct object *object, enum op op);

#endif
