#include "cli/diff/steps.h"

#include <stdlib.h>

#include "results/reader/set.h"
#include "results/reader/stack.h"

struct site_entry {
	const struct call_site *site;
	enum side side;
	uint64_t waiting_ns;
	const struct job_module *module; /* the caller's; NULL if it is not known */
	bool has_same_build;		 /* as a site of the other run */
};

static int by_address(const void *left, const void *right)
{
	return COMPARE((uintptr_t)((const struct site_entry *)left)->site,
		       (uintptr_t)((const struct site_entry *)right)->site);
}

static const struct job_module *module_of(const struct process_site *site)
{
	for (size_t i = 0; i < site->stack->frame_count; i++)
		if (strcmp(basename(site->stack->frames[i].module->path), site->site->object) == 0)
			return site->stack->frames[i].module;
	return NULL;
}

static size_t list_entries(struct site_entry *list, const struct diff_run *run, enum side side)
{
	size_t count = 0;

	for (size_t i = 0; i < run->waiting.site_count; i++) {
		const struct process_site *sum = &run->waiting.sites[i].sum;

		if (sum->waiting_ns && !sum->site->is_background)
			list[count++] =
				(struct site_entry){ .site = sum->site,
						     .side = side,
						     .waiting_ns = sum->waiting_ns /
								   run->waiting.process_count };
	}
	array_sort(list, count, sizeof(*list), by_address);
	for (size_t i = 0; i < run->job->process_count; i++) {
		const struct process_profile *profile = &run->job->processes[i].profile;

		for (size_t j = 0; j < profile->site_count; j++) {
			struct site_entry *entry =
				bsearch(&(struct site_entry){ .site = profile->sites[j].site },
					list, count, sizeof(*list), by_address);

			if (entry && !entry->module)
				entry->module = module_of(&profile->sites[j]);
		}
	}
	return count;
}

static size_t build_id_size(const struct site_entry *entry)
{
	return entry->module ? entry->module->build_id_size : 0;
}

static int by_build(const void *left, const void *right)
{
	const struct site_entry *a = left, *b = right;

	if (build_id_size(a) != build_id_size(b) || !build_id_size(a))
		return COMPARE(build_id_size(a), build_id_size(b));
	return memcmp(a->module->build_id, b->module->build_id, build_id_size(a));
}

/* A line means the same only within one build. */
static int by_place(const void *left, const void *right)
{
	const struct site_entry *a = left, *b = right;

	return strcmp(a->site->api, b->site->api) ?: strcmp(a->site->place, b->site->place)
		       ?: by_build(a, b);
}

static int by_api(const void *left, const void *right)
{
	const struct site_entry *a = left, *b = right;

	return COMPARE(a->has_same_build, b->has_same_build) ?: strcmp(a->site->api, b->site->api);
}

static int by_function(const void *left, const void *right)
{
	const struct site_entry *a = left, *b = right;

	return by_api(a, b) ?: strcmp(a->site->function ?: "", b->site->function ?: "");
}

static int by_side_and_line(const void *left, const void *right)
{
	const struct site_entry *a = left, *b = right;

	return COMPARE(a->side, b->side) ?: strverscmp(a->site->place, b->site->place);
}

static size_t group_size(const struct site_entry *list, size_t count, compare_fn *compare)
{
	size_t size = 1;

	while (size < count && !compare(list, list + size))
		size++;
	return size;
}

static void mark_same_builds(struct site_entry *list, size_t count)
{
	array_sort(list, count, sizeof(*list), by_build);
	for (size_t size; count; list += size, count -= size) {
		size = group_size(list, count, by_build);
		for (size_t i = 0; i < size; i++)
			list[i].has_same_build =
				build_id_size(list) && list->side != list[size - 1].side;
	}
}

static void add_pair(struct comparison *comparison, const struct site_entry *group, size_t size)
{
	struct site_pair *pair = &comparison->sites[comparison->site_count++];
	uint64_t most[SIDE_COUNT] = { 0 };

	for (const struct site_entry *entry = group; entry < group + size; entry++) {
		if (entry->waiting_ns >= most[entry->side]) {
			most[entry->side] = entry->waiting_ns;
			pair->sites[entry->side] = entry->site;
		}
		pair->site_counts[entry->side]++;
		pair->waiting_ns[entry->side] += entry->waiting_ns;
	}
}

/* Sites that cannot be told apart are summed, since a wrong match would show as two changes. */
static bool pair_group(struct comparison *comparison, const struct site_entry *group, size_t size,
		       compare_fn *compare)
{
	size_t in_a = 0, named = 0;

	for (size_t i = 0; i < size; i++) {
		in_a += group[i].side == SIDE_A;
		named += group[i].site->function != NULL;
	}
	if (!in_a || in_a == size || (compare != by_place && group->has_same_build) ||
	    (compare == by_function && !named) || (compare == by_api && named == size))
		return false;
	if (compare == by_function && 2 * in_a == size)
		for (size_t i = 0; i < in_a; i++)
			add_pair(comparison, (struct site_entry[]){ group[i], group[in_a + i] }, 2);
	else
		add_pair(comparison, group, size);
	return true;
}

/* Returns how many entries are left. */
static size_t pair_alike(struct comparison *comparison, struct site_entry *list, size_t count,
			 compare_fn *compare)
{
	size_t left = 0;

	array_sort(list, count, sizeof(*list), by_side_and_line);
	array_sort(list, count, sizeof(*list), compare);
	for (size_t first = 0, size; first < count; first += size) {
		size = group_size(list + first, count - first, compare);
		if (pair_group(comparison, list + first, size, compare))
			continue;
		memmove(list + left, list + first, size * sizeof(*list));
		left += size;
	}
	return left;
}

static int by_gap(const void *a, const void *b)
{
	return COMPARE(gap_of(((const struct site_pair *)b)->waiting_ns),
		       gap_of(((const struct site_pair *)a)->waiting_ns));
}

void pair_sites(struct comparison *comparison)
{
	const struct waiting_totals *a = &comparison->runs[SIDE_A].waiting;
	const struct waiting_totals *b = &comparison->runs[SIDE_B].waiting;
	const size_t all = a->site_count + b->site_count;
	struct site_entry *list;
	size_t count = 0;

	if (!a->process_count || !b->process_count)
		return;
	list = comparison_allocate(comparison, all, sizeof(*list));
	comparison->sites = comparison_allocate(comparison, all, sizeof(*comparison->sites));
	if (list && comparison->sites) {
		for_each_side(side)
			count += list_entries(list + count, &comparison->runs[side], side);
		mark_same_builds(list, count);
		count = pair_alike(comparison, list, count, by_place);
		count = pair_alike(comparison, list, count, by_function);
		/* A program that was rebuilt in its place no longer names the older run's sites. */
		count = pair_alike(comparison, list, count, by_api);
		for (size_t i = 0; i < count; i++)
			add_pair(comparison, &list[i], 1);
		array_sort(comparison->sites, comparison->site_count, sizeof(struct site_pair),
			   by_gap);
	}
	heap_free(list);
}
