#include "results/reader/endpoints.h"

#include <stdlib.h>

#include "results/reader/array.h"

const char *add_endpoint(struct process_draft *draft, const struct chunk_view *view)
{
	struct endpoint_chunk *added =
		ARRAY_APPEND(draft->process.endpoints, draft->process.endpoint_count);

	if (!added)
		return CAUSE_NO_MEMORY;
	*added = view->endpoint;
	return NULL;
}

static int compare_endpoints(const void *left, const void *right)
{
	const struct endpoint_chunk *a = left, *b = right;

	return COMPARE(a->fid, b->fid) ?: COMPARE(a->opened_ns, b->opened_ns);
}

void endpoints_commit(struct process *process)
{
	/* One that is missing would be taken for an earlier one with its fid. */
	if (process->endpoint_count >= MAX_RECORDED_ENDPOINTS)
		process->endpoint_count = 0;
	array_sort(process->endpoints, process->endpoint_count, sizeof(*process->endpoints),
		   compare_endpoints);
}

const struct endpoint_chunk *endpoint_at(const struct process *process, uint64_t fid,
					 uint64_t time_ns)
{
	const struct endpoint_chunk key = { .fid = fid, .opened_ns = time_ns };
	size_t low = 0, high = process->endpoint_count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (compare_endpoints(&process->endpoints[middle], &key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low && process->endpoints[low - 1].fid == fid ? &process->endpoints[low - 1] : NULL;
}

static int compare_routes(const void *left, const void *right)
{
	const struct process_route *a = left, *b = right;

	return COMPARE(a->peer_map, b->peer_map) ?: COMPARE(a->remote.fi_addr, b->remote.fi_addr);
}

const struct process_route *endpoint_route(const struct process *process,
					   const struct endpoint_chunk *endpoint, uint64_t peer)
{
	struct process_route key = { .remote.fi_addr = peer };

	if (!endpoint || !process->route_count || process->has_reused_routes)
		return NULL;
	key.peer_map = endpoint->peer_map;
	return bsearch(&key, process->routes, process->route_count, sizeof(key), compare_routes);
}
