/* Reads the chunks of `profile` and `count by=site`. */
#ifndef LFI_RESULTS_READER_PROFILE_CHUNKS_H
#define LFI_RESULTS_READER_PROFILE_CHUNKS_H

#include "results/reader/view.h"

add_chunk_fn add_thread, add_module, add_stack, add_awaited;

/* Names ops and peers, after draft_commit_traffic(). False if memory ran out. */
bool draft_commit_profile(struct process_draft *draft);
void draft_free_profile(struct draft_profile *profile);

#endif
