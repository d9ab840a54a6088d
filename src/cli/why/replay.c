#include "cli/why/replay.h"

#include "base/clock.h"
#include "base/value.h"
#include "cli/why/child.h"
#include "output/variables.h"
#include "results/stamp.h"

#define TIME_LIMIT_NS (30 * NS_PER_S)
#define CHANGE_COST 2

/* From here, such a path would lead to other libraries than the job's. */
static bool has_relative_provider_path(const struct process_library *library)
{
	for (size_t i = 0; i < library->variable_count; i++) {
		struct span rest = span_of(library->variables[i]);

		if (!span_skip(&rest, "FI_PROVIDER_PATH="))
			continue;
		span_skip(&rest, "@");
		while (rest.start) {
			struct span item = span_split(&rest, ":");

			span_skip(&item, "+");
			if (item.length && *item.start != '/')
				return true;
		}
	}
	return false;
}

/* A replay runs the code that the file names, so only the user's own files are believed. */
static void find_obstacle(const struct process *process, struct replay *replay)
{
	const struct process_library *library = &process->setup.library;
	struct file_stamp stamp;

	if (!process->is_own_file)
		SET_OBSTACLE(replay, "another user owns the result file or may write to it, and it "
				     "names the libraries to load");
	else if (process->elsewhere)
		SET_OBSTACLE(replay, "it was made on another host; run `lfi why` on %s",
			     process->host);
	else if (!library->path || *library->path != '/')
		SET_OBSTACLE(replay, "the file of its libfabric is not known");
	else if (!stamp_take(library->path, &stamp))
		SET_OBSTACLE(replay, "%s is gone: %s", library->path, strerror(errno));
	else if (memcmp(&stamp, &library->stamp, sizeof(stamp)) != 0)
		SET_OBSTACLE(replay, "%s has changed", library->path);
	else if ((library->flags & LIBRARY_CUT) || (process->setup.refusal.flags & REFUSAL_CUT))
		SET_OBSTACLE(replay, "not all of its hints and variables could be kept");
	else if (has_relative_provider_path(library))
		SET_OBSTACLE(replay, "FI_PROVIDER_PATH is a relative path");
}

/* Of two answers that are as short, the better one keeps the provider that the program named. */
static size_t cost_of(const struct replay *replay)
{
	size_t cost =
		replay->hints.gives_up[hint_field_named("fabric_attr.prov_name") - hint_fields];

	if (!replay->hints.is_found)
		return SIZE_MAX;
	for (size_t i = 0; i < HINT_FIELD_COUNT; i++)
		cost += replay->hints.gives_up[i] ? CHANGE_COST : 0;
	for (size_t i = 0; i < MAX_VARIABLES; i++)
		cost += replay->unsets[i] ? CHANGE_COST : 0;
	return cost;
}

/* Sets a filter again, unless that takes more hints than it saves. False if the child failed. */
static bool try_to_keep(const struct process_setup *setup, struct replay *best, size_t variable,
			uint64_t deadline)
{
	struct replay trial = *best;

	trial.unsets[variable] = false;
	child_replay(setup, &trial, deadline);
	if (cost_of(&trial) < cost_of(best))
		*best = trial;
	return !*trial.obstacle;
}

/*
 * Each set of filters takes a process, so they are all unset and then set again one by one. The
 * user's choice of a provider goes first.
 */
static void try_without_filters(const struct process_setup *setup, struct replay *replay,
				uint64_t deadline)
{
	const struct process_library *library = &setup->library;
	struct replay best = { .obstacle = "" };
	bool is_whole = true;
	size_t filters = 0;

	for (size_t i = 0; i < library->variable_count; i++) {
		best.unsets[i] = variable_is_filter(library->variables[i]);
		filters += best.unsets[i];
	}
	if (!filters)
		return;
	child_replay(setup, &best, deadline);
	if (*best.obstacle && !replay->hints.is_found)
		memcpy(replay->obstacle, best.obstacle, sizeof(best.obstacle));
	replay->hints.is_fewest &= !*best.obstacle;
	if (!best.hints.is_found || cost_of(&best) - (filters - 1) * CHANGE_COST >= cost_of(replay))
		return;
	for (int is_provider = 1; filters > 1 && is_provider >= 0; is_provider--)
		for (size_t i = 0; i < library->variable_count; i++)
			if (best.unsets[i] &&
			    is_provider == !strncmp(library->variables[i], "FI_PROVIDER=", 12))
				is_whole &= try_to_keep(setup, &best, i, deadline);
	if (cost_of(&best) < cost_of(replay))
		*replay = best;
	replay->hints.is_fewest &= is_whole;
}

void replay_refusal(const struct process *process, struct replay *replay)
{
	const uint64_t deadline = clock_monotonic() + TIME_LIMIT_NS;

	*replay = (struct replay){ .obstacle = "" };
	find_obstacle(process, replay);
	if (!*replay->obstacle)
		child_replay(&process->setup, replay, deadline);
	if (!*replay->obstacle && cost_of(replay) > CHANGE_COST)
		try_without_filters(&process->setup, replay, deadline);
}
