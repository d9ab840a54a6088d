#include "intercept/origin.h"

#include <execinfo.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "objects/module.h"
#include "results/writer.h"

#define MAX_FRAMES 16

void origin_note(struct live_rule *live, enum op op)
{
	KEEP_ERRNO();
	const struct module own = module_at((const void *)origin_note);
	struct origin_chunk chunk = { .rule = live->rule->index };
	char *strings[1 + MAX_FRAMES] = { (char *)op_infos[op].name };
	void *stack[MAX_FRAMES];
	char *program;
	int depth;

	if (!__atomic_exchange_n(&live->wants_origin, false, __ATOMIC_RELAXED))
		return;
	program = realpath("/proc/self/exe", NULL);
	depth = backtrace(stack, MAX_FRAMES);
	for (int i = 0; i < depth; i++) {
		const struct module module = module_at(stack[i]);
		const char *path = *module.path || !program ? module.path : program;

		if (!range_holds(&own.range, stack[i]) &&
		    asprintf(&strings[1 + chunk.frames], "%" PRIxPTR " %s",
			     (uintptr_t)stack[i] - module.bias, path) >= 0)
			chunk.frames++;
	}
	writer_append_strings(CHUNK_ORIGIN, &chunk, sizeof(chunk), (const char *const *)strings,
			      1 + chunk.frames);
	for (uint32_t i = 1; i <= chunk.frames; i++)
		free(strings[i]);
	free(program);
}
