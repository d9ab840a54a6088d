/* The figures of a `link` rule, in one process or summed over many. */
#ifndef LFI_RESULTS_READER_LINK_H
#define LFI_RESULTS_READER_LINK_H

#include "results/layout_link.h"

void link_figures_add(struct link_chunk *sum, const struct link_chunk *more);

/*
 * `lfi set` may have changed a rule, so what it asked is a mean over what it posted. @tuning stands
 * in where nothing was measured. Rates are in bits a second, and 0 if there is none.
 */
uint64_t link_asked_latency(const struct link_chunk *link, const struct tuning *tuning);
uint64_t link_asked_rate(const struct link_chunk *link, const struct tuning *tuning);
uint64_t link_mean_latency(const struct link_chunk *link);
uint64_t link_achieved_rate(const struct link_chunk *link);

/* The transmits that a rule with a link let through untouched. */
uint64_t link_escapes(const uint64_t misses[MISS_COUNT]);

#endif
