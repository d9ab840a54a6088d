/* The `count` action. The inline part is the whole cost of a plain count shim. */
#ifndef LFI_ACTIONS_COUNT_H
#define LFI_ACTIONS_COUNT_H

#include <rdma/fi_errno.h>

#include "actions/action.h"

/*
 * Only the thread that owns @counts calls this. @sized and @fallible are the op's constants.
 * Returns whether @result is an error, which the caller then notes by its code.
 */
static ALWAYS_INLINE bool count_outcome(struct counts_chunk *counts, int64_t result, uint64_t bytes,
					bool sized, bool fallible)
{
	uint64_t *const ok = (uint64_t *)(counts + 1);

	if (likely(result >= 0 || !fallible)) {
		if (sized)
			counts->bytes += bytes;
		ok[sized ? size_bucket(bytes) : 0]++;
		return false;
	}
	if (result == -FI_EAGAIN) {
		counts->again++;
		return false;
	}
	counts->errors++;
	return true;
}

/* Counts a finished call. */
void count_call(const struct call *call);

#endif
