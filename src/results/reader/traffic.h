/* Reads the chunks of `track` and `count by=peer` into draft->traffic. */
#ifndef LFI_RESULTS_READER_TRAFFIC_H
#define LFI_RESULTS_READER_TRAFFIC_H

#include "results/reader/view.h"

add_chunk_fn add_shape, add_tracking, add_pending, add_latencies, add_peer, add_name,
	add_registrations;

/* Moves it into draft->process, before draft_commit(). False if memory ran out. */
bool draft_commit_traffic(struct process_draft *draft);
/* These two serve after that. NULL for an op that no chunk names. */
const char *traffic_op_name(const struct draft_traffic *traffic, uint16_t op);
struct remote traffic_remote(const struct draft_traffic *traffic, uint32_t peer_map, uint64_t peer);
void draft_free_traffic(struct draft_traffic *traffic);

#endif
