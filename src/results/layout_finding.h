/* The chunk of the `validate` action. layout.h has the rules that all chunks follow. */
#ifndef LFI_RESULTS_LAYOUT_FINDING_H
#define LFI_RESULTS_LAYOUT_FINDING_H

#include "results/layout.h"

/*
 * What one check has found at one place, written before the provider gets the call. Strings: the
 * check, such as "missing-desc"; a sentence with the values of the first time; and the manual page.
 * One site of the source may have several, since they are told apart by their innermost frames.
 */
struct finding_chunk {
	struct chunk chunk;
	uint32_t stack;	      /* a struct stack_chunk, which precedes it; 0 for none */
	uint32_t other_stack; /* of the call that it conflicts with, which has one frame; 0 for none
			       */
	uint64_t first_ns;    /* wall clock */
	uint64_t count;
	uint64_t if_ended; /* adds to the count once the process has ended, however it does */
};

#endif
