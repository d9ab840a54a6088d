/* The arguments of any op as a struct, which can be changed, saved, and passed on later. */
#ifndef LFI_OPS_ARGUMENTS_H
#define LFI_OPS_ARGUMENTS_H

#include "ops/rows.h"

/* The members have the names of the row's parameters. */
#define AS_DECLARATION(parameter) parameter;
#define OP(id, family, group, table, slot, name, ret, traits, params, ...) \
	struct id##_arguments {                                            \
		MAP(AS_DECLARATION, params)                                \
	};
#include "ops/table.def"

union arguments {
	void *fid; /* the first of any op that is called on an object */
#define OP(id, ...) struct id##_arguments id;
#include "ops/table.def"
};

/* The members of `*saved`, in the order of a row's @args, for a call. */
#define SAVED(args) AFTER_FIRST(MAP(AS_SAVED, args))
#define AS_SAVED(name) , saved->name
#define AFTER_FIRST(...) AFTER_FIRST_EXPANDED(__VA_ARGS__)
#define AFTER_FIRST_EXPANDED(first, ...) __VA_ARGS__

/* Calls @function, which has the signature of @op. */
int64_t arguments_pass(enum op op, const union arguments *arguments, void *function);

/* For an op that has the field post_flags. */
uint64_t *arguments_post_flags(enum op op, union arguments *arguments);

#endif
