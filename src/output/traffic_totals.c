#include "output/traffic_totals.h"

#include <sys/param.h>

#include "base/heap.h"

/* Returns whether the calls have a place. */
static bool add_calls(struct traffic_totals *totals, const struct process *from,
		      const struct remote *to, uint64_t calls, uint64_t bytes)
{
	const uint32_t row = ((uint32_t)from->rank - totals->first_rank) / totals->ranks_per_bin;
	const uint32_t column =
		((uint32_t)remote_rank(to) - totals->first_rank) / totals->ranks_per_bin;
	struct traffic_cell *cell;

	if (remote_rank(to) < 0 || !calls)
		return false;
	cell = &totals->cells[row * totals->bins + column];
	cell->calls += calls;
	cell->bytes += bytes;
	totals->most_bytes = MAX(totals->most_bytes, cell->bytes);
	return true;
}

bool total_traffic(const struct job *job, uint32_t most_bins, struct traffic_totals *totals)
{
	const struct process *processes = job->processes;
	bool has_messages = false;
	size_t ranked = 0;

	*totals = (struct traffic_totals){ 0 };
	while (ranked < job->process_count && processes[ranked].rank >= 0)
		ranked++;
	if (!ranked)
		return true;
	totals->first_rank = (uint32_t)processes[0].rank;
	totals->last_rank = (uint32_t)processes[ranked - 1].rank;
	totals->ranks_per_bin = (totals->last_rank - totals->first_rank) / most_bins + 1;
	totals->bins = (totals->last_rank - totals->first_rank) / totals->ranks_per_bin + 1;
	totals->cells = heap_allocate(totals->bins * totals->bins, sizeof(*totals->cells));
	for (size_t i = 0; totals->cells && i < ranked; i++)
		for (size_t j = 0; j < processes[i].peer_count; j++) {
			const struct process_peer *peer = &processes[i].peers[j];

			totals->has_bytes |= add_calls(totals, &processes[i], &peer->remote,
						       peer->calls, peer->bytes);
		}
	for (size_t i = 0; totals->cells && !totals->has_bytes && i < ranked; i++)
		for (size_t j = 0; j < processes[i].sending_count; j++) {
			const struct process_sending *sent = &processes[i].sendings[j];

			has_messages |= add_calls(totals, &processes[i], &sent->remote,
						  sending_total(sent), 0);
		}
	if (!totals->has_bytes && !has_messages)
		totals->bins = 0;
	return totals->cells;
}
