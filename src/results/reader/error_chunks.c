#include "results/reader/error_chunks.h"

#include <string.h>

#include "results/reader/array.h"

const char *add_error(struct process_draft *draft, const struct chunk_view *view)
{
	const struct error_chunk *chunk = &view->error;
	struct process_error *error;

	if (chunk->channel >= draft->channel_count)
		return CAUSE_CHANNEL;
	if (!memchr(chunk->op_name, '\0', sizeof(chunk->op_name)))
		return CAUSE_STRING;
	if (!chunk->count)
		return NULL;
	error = ARRAY_APPEND(draft->process.errors, draft->process.error_count);
	if (!error)
		return CAUSE_NO_MEMORY;
	*error = (struct process_error){
		.op = job_string(draft->job, chunk->op_name),
		.info = op_info_named(chunk->op_name, chunk->op),
		.channel = draft->channels[chunk->channel],
		.peer = { .fi_addr = chunk->flags & ERROR_HAS_POST ? chunk->peer : NO_FI_ADDR,
			  .address = *view->strings[0] ? job_string(draft->job, view->strings[0])
						       : NULL },
		.first = *chunk
	};
	return error->op ? NULL : CAUSE_NO_MEMORY;
}

const char *add_counter(struct process_draft *draft, const struct chunk_view *view)
{
	struct process_counter *counter;

	if (view->counter.channel >= draft->channel_count)
		return CAUSE_CHANNEL;
	counter = ARRAY_APPEND(draft->process.counters, draft->process.counter_count);
	if (!counter)
		return CAUSE_NO_MEMORY;
	*counter =
		(struct process_counter){ draft->channels[view->counter.channel], view->counter };
	return NULL;
}
