/*
 * A manager stands between the rules and the provider, for an op that lfi itself must see: it
 * tracks what the op opens, or keeps the tables right around it. It has the op's signature.
 */
#ifndef LFI_FABRIC_MANAGERS_H
#define LFI_FABRIC_MANAGERS_H

#include "fabric/object.h"

struct manager {
	void *function;
	/* Whether @object needs it, though no rule selects the op. NULL: always. */
	bool (*is_needed)(const struct object *object, enum op op);
	bool for_anyone; /* also when a provider or a hook makes the call */
	/* It deals in the program's own contexts, which a consumer may exchange for others. */
	bool before_hooks;
};

/* An entry of a table of managers, with a check of the function's type. */
#define MANAGER(id, function_, ...) \
	[OP_##id] = { .function = _Generic(&(function_), id##_fn : (function_)), __VA_ARGS__ }

extern const struct manager opening_managers[OP_COUNT], lifecycle_managers[OP_COUNT],
	completion_managers[OP_COUNT], peer_managers[OP_COUNT];

/* NULL if calls of @op on @object go straight to the provider. */
static inline const struct manager *manager_of(const struct object *object, enum op op)
{
	const struct manager *manager = &opening_managers[op];

	if (!manager->function)
		manager = &lifecycle_managers[op];
	if (!manager->function)
		manager = &completion_managers[op];
	if (!manager->function)
		manager = &peer_managers[op];
	if (!manager->function || (manager->is_needed && !manager->is_needed(object, op)))
		return NULL;
	return manager;
}

#endif
