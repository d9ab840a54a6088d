#include "cli/sweep/caller.h"

#include <string.h>

#include "results/reader/libraries.h"

/* Findings outlast the job of their run, which owns the path. NULL without memory. */
static const char *lasting(const char *path)
{
	static struct job owner;

	return job_string(&owner, path);
}

/* False if no more are wanted. */
static bool add_caller(struct callers *callers, const struct caller *caller)
{
	if (!callers->count && frame_is_of_libfabric(caller->object, &caller->source))
		return true;
	callers->list[callers->count++] = *caller;
	return callers->count < MAX_CALLERS &&
	       (!caller->source.function || strcmp(caller->source.function, "main") != 0);
}

static bool add_frame(struct callers *callers, const struct origin_frame *frame, uint64_t ran_ns)
{
	const struct location *location = symbols_locate(&(struct code_address){
		.object = frame->path, .address = frame->address, .ran_ns = ran_ns });
	struct caller caller = { .object = lasting(frame->path),
				 .address = frame->address - 1,
				 .has_changed = location->has_changed };

	if (!caller.object)
		return false;
	for (size_t i = 0; i < location->frame_count; i++) {
		caller.source = location->frames[i];
		if (!add_caller(callers, &caller))
			return false;
	}
	return location->frame_count || add_caller(callers, &caller);
}

void callers_find(struct callers *callers, const struct process *process,
		  const struct origin *origin)
{
	for (size_t i = 0; i < origin->frame_count; i++) {
		/* How the C library starts a program or a thread says nothing of the call. */
		if (callers->count && strstr(origin->frames[i].path, "/libc.so"))
			continue;
		if (!add_frame(callers, &origin->frames[i], process->opened_ns))
			return;
	}
}

bool callers_are_alike(const struct callers *a, const struct callers *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++) {
		const struct caller *one = &a->list[i], *other = &b->list[i];
		const bool by_name = i > 0 && one->source.function && other->source.function;

		if (one->object != other->object ||
		    (by_name ? strcmp(one->source.function, other->source.function) != 0
			     : one->address != other->address))
			return false;
	}
	return true;
}
