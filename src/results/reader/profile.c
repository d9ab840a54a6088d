#include "results/reader/profile.h"

#include <string.h>

#include "base/heap.h"
#include "results/reader/array.h"

int compare_sites(const struct call_site *a, const struct call_site *b)
{
	if (a == b)
		return 0;
	return strcmp(a->api, b->api) ?: strcmp(a->place, b->place) ?: strcmp(a->object, b->object);
}

int compare_site_weights(const void *left, const void *right)
{
	const struct process_site *a = left, *b = right;

	return COMPARE(b->waiting_ns, a->waiting_ns) ?: COMPARE(b->bytes, a->bytes)
		       ?: COMPARE(b->calls, a->calls) ?: compare_sites(a->site, b->site);
}

bool site_add(struct process_site *sum, const struct process_site *more)
{
	sum->waiting_ns += more->waiting_ns;
	sum->calls += more->calls;
	sum->bytes += more->bytes;
	for (size_t i = 0; i < more->awaited_count; i++) {
		struct awaited_peer *added = ARRAY_APPEND(sum->awaited, sum->awaited_count);

		if (!added)
			return false;
		*added = more->awaited[i];
	}
	return true;
}

/* By the best that is known of each. */
static int by_peer(const void *left, const void *right)
{
	const struct remote *a = &((const struct awaited_peer *)left)->remote;
	const struct remote *b = &((const struct awaited_peer *)right)->remote;

	if (a->process || b->process)
		return COMPARE((uintptr_t)a->process, (uintptr_t)b->process);
	if (a->address || b->address)
		return strcmp(a->address ?: "", b->address ?: "");
	return COMPARE(a->fi_addr, b->fi_addr);
}

static int by_waiting(const void *a, const void *b)
{
	return COMPARE(((const struct awaited_peer *)b)->waiting_ns,
		       ((const struct awaited_peer *)a)->waiting_ns);
}

void site_merge_awaited(struct process_site *site)
{
	size_t kept = 0;

	array_sort(site->awaited, site->awaited_count, sizeof(*site->awaited), by_peer);
	for (size_t i = 0; i < site->awaited_count; i++)
		if (kept && by_peer(&site->awaited[kept - 1], &site->awaited[i]) == 0)
			site->awaited[kept - 1].waiting_ns += site->awaited[i].waiting_ns;
		else
			site->awaited[kept++] = site->awaited[i];
	site->awaited_count = kept;
	array_sort(site->awaited, kept, sizeof(*site->awaited), by_waiting);
}

void profile_free(struct process_profile *profile)
{
	for (size_t i = 0; i < profile->thread_count; i++)
		heap_free(profile->threads[i].buckets);
	heap_free(profile->threads);
	for (size_t i = 0; i < profile->site_count; i++)
		heap_free(profile->sites[i].awaited);
	heap_free(profile->sites);
	heap_free(profile->timeline);
	heap_free((void *)profile->stack_sites);
	*profile = (struct process_profile){ 0 };
}
