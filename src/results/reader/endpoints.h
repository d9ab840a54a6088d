/* The endpoints that `record` has described, and whom their posts name. */
#ifndef LFI_RESULTS_READER_ENDPOINTS_H
#define LFI_RESULTS_READER_ENDPOINTS_H

#include "results/reader/view.h"

add_chunk_fn add_endpoint;
/* After the last. */
void endpoints_commit(struct process *process);

/* The one that was @fid at that time; NULL if it is not known. */
const struct endpoint_chunk *endpoint_at(const struct process *process, uint64_t fid,
					 uint64_t time_ns);
/* NULL if it is not known. @endpoint may be NULL. */
const struct process_route *endpoint_route(const struct process *process,
					   const struct endpoint_chunk *endpoint, uint64_t peer);

#endif
