/* The chunk of the `link` action. layout.h has the rules that all chunks follow. */
#ifndef LFI_RESULTS_LAYOUT_LINK_H
#define LFI_RESULTS_LAYOUT_LINK_H

#include "results/layout.h"

/*
 * What one rule's link has done, from the first transmit that it kept. Each one that it keeps is
 * posted, cancelled, discarded or still held.
 */
struct link_chunk {
	struct chunk chunk;
	uint32_t rule;
	uint32_t reserved;
	uint64_t held, held_bytes; /* now */
	uint64_t posted, posted_bytes;
	uint64_t cancelled; /* by fi_cancel() */
	uint64_t discarded; /* at a close, an fi_av_remove() or exit, when they could not be sent */
	uint64_t refused;   /* calls that got -FI_EAGAIN because lfi had no room */
	/*
	 * The posted ones whose latency was measured: from when the link had sent the last byte
	 * until the provider took the post. That leaves out those that waited for the link to come
	 * up, or for a provider that answered -FI_EAGAIN.
	 */
	uint64_t timed;
	uint64_t asked_ns; /* the sum of their latency=, without jitter */
	uint64_t achieved_ns, max_ns;
	/* Of those that followed another without a pause, under a rate. Each rate is rated_bytes
	 * over one of the times.
	 */
	uint64_t rated_bytes;
	uint64_t rated_asked_ns, rated_achieved_ns;
	uint64_t waited_for_up; /* transmits that were held while the link was down */
	uint64_t down_max_ns;	/* the longest that one of those was held */
};

#endif
