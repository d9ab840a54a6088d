/*
 * A handler stands between the rules and the provider, for an op that lfi itself must see: it
 * tracks what the op opens, keeps the tables right around it, or delivers held completions.
 */
#ifndef LFI_INTERCEPT_HANDLER_H
#define LFI_INTERCEPT_HANDLER_H

#include "objects/object.h"
#include "ops/call.h"

/* A list of them ends with one whose run() is NULL. */
struct handler {
	int64_t (*run)(struct call *call);
	/* Whether @object needs it, though no rule selects the op. NULL: always. */
	bool (*is_needed)(const struct object *object, enum op op);
	enum op op;
	bool for_anyone; /* also when a provider or a hook makes the call */
	/* It deals in the program's own contexts, which a consumer may exchange for others. */
	bool before_hooks;
};

#endif
