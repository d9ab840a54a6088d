#include "ops/arguments.h"

int64_t arguments_pass(enum op op, const union arguments *arguments, void *function)
{
	switch (op) {
#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...) \
	case OP_##id: {                                                          \
		const struct id##_arguments *saved = &arguments->id;             \
                                                                                 \
		return (int64_t)((id##_fn)function)(SAVED(args));                \
	}
#include "ops/table.def"
	default:
		return -FI_ENOSYS;
	}
}

/* In all of libfabric's posts, the flags come last. */
uint64_t *arguments_post_flags(enum op op, union arguments *arguments)
{
	static const uint8_t sizes[OP_COUNT] = {
#define OP(id, ...) [OP_##id] = sizeof(struct id##_arguments),
#include "ops/table.def"
	};

	return (uint64_t *)((char *)arguments + sizes[op]) - 1;
}
