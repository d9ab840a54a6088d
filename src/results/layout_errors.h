/* The chunk that keeps errors by code. layout.h has the rules that all chunks follow. */
#ifndef LFI_RESULTS_LAYOUT_ERRORS_H
#define LFI_RESULTS_LAYOUT_ERRORS_H

#include "results/layout.h"

enum error_flag {
	/* The post was accepted, and failed later. Without this the call itself returned the error.
	 */
	ERROR_IS_LATE = 1 << 0,
	ERROR_IS_INJECTED = 1 << 1,
	/* Which members say something. */
	ERROR_HAS_POST = 1 << 2, /* peer and bytes */
	ERROR_HAS_TAG = 1 << 3,
	ERROR_HAS_ENTRY = 1 << 4,    /* length, overflow and provider_code */
	ERROR_AT_ARRIVAL = 1 << 5,   /* lfi made a receive fail when its message came */
	ERROR_HAS_OWN_CODE = 1 << 6, /* the provider's code says more than the error does */
};

/*
 * One error of one op on one channel, by all threads. Where the post of an error entry is not
 * known, the op is the one that read the entry, and `kind` tells what was posted.
 * With ERROR_AT_ARRIVAL, a reader adds the count to the op's `injected`.
 * String: the first one's peer, as in struct peer_chunk.
 */
struct error_chunk {
	struct chunk chunk;
	char op_name[32];
	uint16_t op;
	uint16_t channel;
	int32_t error;	/* positive */
	uint32_t flags; /* enum error_flag */
	uint32_t kind;	/* of such an entry's flags, those from FI_MSG to FI_REMOTE_WRITE */
	uint64_t count;
	uint64_t unread; /* of -FI_EAVAIL: how often it came since the process last read an entry */

	/* The rest are of the first time. */
	uint64_t time_ns; /* wall clock */
	uint32_t reserved;
	int32_t provider_code;
	uint64_t peer;
	uint64_t tag;
	uint64_t bytes;
	uint64_t length;
	uint64_t overflow;
};

#endif
