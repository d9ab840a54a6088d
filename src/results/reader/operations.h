/* Pairs the posts of one ring with their completions. Only the open ones are in memory. */
#ifndef LFI_RESULTS_READER_OPERATIONS_H
#define LFI_RESULTS_READER_OPERATIONS_H

#include <rdma/fabric.h>

#include "results/reader/recording.h"

enum operation_end {
	OPERATION_COMPLETED,
	OPERATION_SILENT,   /* it has no entry of its own: an inject, or a multi-receive buffer */
	OPERATION_UNENDED,  /* the ring has no completion for it */
	OPERATION_UNPOSTED, /* the ring has only the completion */
};

struct operation_completion {
	uint64_t time_ns;
	uint64_t flags, bytes, tag, data; /* 0 where the queue's format lacks them */
	int64_t result;
	int32_t tid;
	bool has_data;
};

struct operation {
	enum operation_end end;
	/* Another open post had its context, so the completion may be that one's. */
	bool is_doubtful;
	bool has_data;
	int32_t tid;
	uint32_t lane; /* no two that are open at once have the same, and it is kept low */
	const struct op_info *info;	       /* NULL with OPERATION_UNPOSTED */
	const struct endpoint_chunk *endpoint; /* NULL if it is not known */
	uint64_t number;		       /* of its record */
	uint64_t posted_ns, returned_ns;
	uint64_t context, bytes, peer, tag, ignore, flags, data;
	struct operation_completion completion;
};

typedef void operation_fn(void *data, const struct operation *operation);

/*
 * Gives @visit each accepted post, in the order of their ends. @process is the recording's, in a
 * finished job. Sets *@is_whole unless a record was lost. False if memory ran out.
 */
bool operations_read(struct recording *recording, const struct process *process,
		     operation_fn *visit, void *data, bool *is_whole);

/* NULL if its peer is any, or is not known. */
const struct process_route *operation_route(const struct process *process,
					    const struct operation *operation);

#endif
