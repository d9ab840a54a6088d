#include "ops/call.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not every argument makes a field */
#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...)  \
	/* NOLINTNEXTLINE(readability-non-const-parameter) */                     \
	static ALWAYS_INLINE void describe_##id(struct call *call, UNWRAP params) \
	{                                                                         \
		CALL_SET_HOT(call, __VA_ARGS__)                                   \
		CALL_SET_VALUES(call, __VA_ARGS__)                                \
	}
#include "ops/table.def"

void call_describe(struct call *call)
{
	switch (call->op) {
#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...) \
	case OP_##id: {                                                          \
		const struct id##_arguments *saved = &call->arguments->id;       \
                                                                                 \
		describe_##id(call, SAVED(args));                                \
		break;                                                           \
	}
#include "ops/table.def"
	default:
		break;
	}
}
