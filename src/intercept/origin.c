#include "intercept/origin.h"

#include <execinfo.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "objects/module.h"
#include "results/sweep_address.h"
#include "results/writer.h"

#define MAX_FRAMES 32
#define SWEEP_PATIENCE_MS 2000

void origin_announce(void)
{
	KEEP_ERRNO();
	const char *run_id = secure_getenv("LFI_SWEEP") ? secure_getenv("LFI_RUN") : NULL;
	struct pollfd sweep = { .events = POLLIN };
	struct sockaddr_un address;

	if (!run_id)
		return;
	address = sweep_address(run_id);
	sweep.fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (sweep.fd < 0)
		return;
	if (connect(sweep.fd, (const struct sockaddr *)&address, sizeof(address)) == 0)
		poll(&sweep, 1, SWEEP_PATIENCE_MS);
	close(sweep.fd);
}

static __attribute__((noinline)) void note_stack(struct live_rule *live, enum op op)
{
	KEEP_ERRNO();
	const struct module own = module_at((const void *)note_stack);
	struct origin_chunk chunk = { .rule = live->rule->index };
	char *strings[1 + MAX_FRAMES] = { (char *)op_infos[op].name };
	void *stack[MAX_FRAMES];
	char *program;
	int depth, first = 0;

	if (!__atomic_exchange_n(&live->wants_origin, false, __ATOMIC_RELAXED))
		return;
	program = realpath("/proc/self/exe", NULL);
	depth = backtrace(stack, MAX_FRAMES);
	/* A sanitizer's wrapper of backtrace() comes before lfi's own frames. */
	while (first < depth && !range_holds(&own.range, stack[first]))
		first++;
	for (int i = first; i < depth; i++) {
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

void origin_note(struct live_rule *live, enum op op)
{
	const uint64_t now = clock_wall();

	if (!RELAXED_LOAD(&live->state->first_fired_ns))
		RELAXED_STORE(&live->state->first_fired_ns, now);
	RELAXED_STORE(&live->state->last_fired_ns, now);
	if (RELAXED_LOAD(&live->wants_origin))
		note_stack(live, op);
}
