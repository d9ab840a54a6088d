/* The `next` functions, which take a call from one consumer to another and then to the provider. */
#include <lfi/lfi.h>

#include "fabric/dispatch.h"
#include "fabric/shims.h"

#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...)                   \
	static ret next_##id params                                                                \
	{                                                                                          \
		const struct step step = dispatch_step(OP_##id, FID(__VA_ARGS__));                 \
		ret returned =                                                                     \
			step.frame ? AS_HOOK(id, step.function)(UNWRAP args, next_##id, step.user) \
				   : ((id##_fn)step.function)args;                                 \
                                                                                                   \
		dispatch_step_back(&step);                                                         \
		return returned;                                                                   \
	}
#include "ops/table.def"

void *shim_next(enum op op)
{
	switch (op) {
#define OP(id, ...)   \
	case OP_##id: \
		return (void *)next_##id;
#include "ops/table.def"
	default:
		return NULL;
	}
}
