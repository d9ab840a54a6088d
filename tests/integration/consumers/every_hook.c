/*
 * A consumer with a hook for every libfabric row of the op table. Each passes its call on, and then
 * appends the arguments and the result to the file `events`, as a line of JSON.
 */
#include <errno.h>
#include <inttypes.h>
#include <lfi/lfi.h>
#include <stdio.h>

#include "ops/rows.h"

static void note(FILE *events, const char *op, int64_t result, const uint64_t *arguments,
		 size_t count)
{
	KEEP_ERRNO();

	fprintf(events, "{\"who\": %d, \"op\": \"%s\", \"result\": %" PRId64 ", \"arguments\": [",
		NUMBER, op, result);
	for (size_t i = 0; i < count; i++)
		fprintf(events, "%s%" PRIu64, i ? ", " : "", arguments[i]);
	fprintf(events, "]}\n");
	fflush(events);
}

#define AS_NUMBER(argument) (uint64_t)(argument),
#define OP(id, family, group, table, slot, name, ret, traits, params, args, ...)                  \
	static ret hook_##id(UNWRAP params, lfi_##id##_fn next, void *user)                       \
	{                                                                                         \
		const uint64_t numbers[] = { MAP(AS_NUMBER, args) };                              \
		ret returned = next args;                                                         \
                                                                                                  \
		note(user, name, (int64_t)returned, numbers, sizeof(numbers) / sizeof(*numbers)); \
		return returned;                                                                  \
	}
#include "ops/libfabric.def"
#undef OP

__attribute__((constructor)) static void start(void)
{
	const struct lfi_hooks hooks = {
		.user = fopen("events", "ae"),
#define OP(id, ...) .id = hook_##id,
#include "ops/libfabric.def"
#undef OP
	};

	if (!hooks.user || lfi_register(&hooks))
		abort();
}
