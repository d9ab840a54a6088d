#include "results/reader/messages.h"

#include <rdma/fi_errno.h>
#include <stdlib.h>

#include "results/reader/array.h"

bool messages_start(struct messages *messages, const struct job *job)
{
	*messages = (struct messages){
		.job = job,
		.parties = calloc(job->process_count + 1, sizeof(struct message_party)),
	};
	return messages->parties;
}

static struct message_party *party_of(struct messages *messages, const struct process *process)
{
	return &messages->parties[process - messages->job->processes];
}

static void add_end(struct messages *messages, const struct message_end *end)
{
	messages->is_full |= messages->end_count == MAX_MESSAGE_ENDS;
	if (messages->is_full)
		return;
	if (ARRAY_APPEND(messages->ends, messages->end_count))
		messages->ends[messages->end_count - 1] = *end;
	else
		messages->out_of_memory = true;
}

static void add_send(struct messages *messages, const struct process *process,
		     const struct operation *send, struct message_end *end)
{
	const struct process_route *route = operation_route(process, send);

	if (!route || !route->remote.address || (send->flags & FI_TRIGGER)) {
		party_of(messages, process)->is_unsure = true;
		return;
	}
	if (!route->endpoint) {
		messages->has_other_sends = true;
		return;
	}
	end->role = ROLE_SEND;
	end->from = send->endpoint;
	end->to = route->endpoint;
	end->peer = send->peer;
	end->bytes = send->bytes;
	end->data = (uint32_t)send->data;
	end->has_data = send->has_data;
	add_end(messages, end);
}

static void add_vague(struct message_party *party, const struct operation *receive)
{
	if (party->vague_count < MAX_VAGUE_RECEIVES &&
	    ARRAY_APPEND(party->vague, party->vague_count))
		party->vague[party->vague_count - 1] =
			(struct vague_receive){ receive->endpoint, receive->tag, receive->ignore,
						receive->number };
	else
		party->has_lost[MESSAGE_TAGGED] = true;
}

static bool has_taken_message(const struct operation *receive)
{
	return receive->end == OPERATION_COMPLETED && !receive->is_doubtful &&
	       !receive->completion.result && !(receive->flags & FI_PEEK) &&
	       !(receive->completion.flags & FI_REMOTE_WRITE) &&
	       (!receive->ignore || (receive->endpoint->flags & RECORDED_TAGS));
}

/* A probe leaves its message, unless it claims or discards it. A claim gets only that one. */
static bool takes_nothing(const struct operation *receive)
{
	if (receive->flags & FI_PEEK)
		return !(receive->flags & (FI_CLAIM | FI_DISCARD));
	return (receive->flags & FI_CLAIM) ||
	       (receive->completion.result == -FI_ECANCELED && !receive->is_doubtful);
}

static void add_receive(struct messages *messages, const struct process *process,
			const struct operation *receive, struct message_end *end)
{
	const struct operation_completion *completion = &receive->completion;
	const struct process_route *route = operation_route(process, receive);
	const bool names_source =
		(receive->endpoint->flags & RECORDED_DIRECTED) && receive->peer != NO_FI_ADDR;

	if (takes_nothing(receive))
		return;
	end->from = route ? route->endpoint : NULL;
	/* A source that is not known must not be guessed, as that of a wildcard is. */
	end->role = has_taken_message(receive) && (end->from || !names_source) ? ROLE_RECEIVE
									       : ROLE_UNKNOWN;
	if (end->role == ROLE_UNKNOWN && receive->ignore) {
		add_vague(party_of(messages, process), receive);
		return;
	}
	end->to = receive->endpoint;
	end->tag = receive->ignore ? completion->tag : receive->tag;
	end->completed_ns = completion->time_ns;
	end->completing_tid = completion->tid;
	end->bytes = completion->bytes;
	end->data = (uint32_t)completion->data;
	end->has_data = completion->has_data;
	add_end(messages, end);
}

static void add_unposted(struct message_party *party, const struct operation_completion *completion)
{
	const uint64_t flags = completion->flags;

	if (completion->result && !(flags & FI_RECV))
		party->is_unsure = true;
	if (completion->result == -FI_ECANCELED || (flags && !(flags & FI_RECV)))
		return;
	party->has_lost[MESSAGE_TAGGED] |= !flags || (flags & FI_TAGGED);
	party->has_lost[MESSAGE_UNTAGGED] |= !(flags & FI_TAGGED);
}

static void add_message(struct messages *messages, const struct process *process,
			const struct operation *operation)
{
	struct message_party *party = party_of(messages, process);
	const bool sends = operation->info->traits & OP_SEND;
	const uint32_t flags = operation->endpoint ? operation->endpoint->flags : 0;
	struct message_end end = { .tag = operation->tag,
				   .number = operation->number,
				   .posted_ns = operation->posted_ns,
				   .returned_ns = operation->returned_ns,
				   .process = (uint32_t)(process - messages->job->processes),
				   .tid = operation->tid,
				   .is_tagged = operation->info->family == FAMILY_tagged };

	messages->send_count += sends;
	messages->has_borrowed |= (flags & RECORDED_BORROWED) != 0;
	party->has_threads |= party->tid && party->tid != operation->tid;
	party->tid = operation->tid;
	if (!(flags & RECORDED_WHOLE))
		messages->has_other_sends |= sends;
	else if (sends)
		add_send(messages, process, operation, &end);
	else
		add_receive(messages, process, operation, &end);
}

void messages_add(struct messages *messages, const struct process *process,
		  const struct operation *operation)
{
	struct message_party *party = party_of(messages, process);

	if (operation->end == OPERATION_UNPOSTED) {
		add_unposted(party, &operation->completion);
		return;
	}
	/* A send that failed may have arrived, or not. */
	if (operation->completion.result &&
	    ((operation->info->traits & OP_SEND) ||
	     (operation->is_doubtful && !(operation->completion.flags & FI_RECV))))
		party->is_unsure = true;
	if (operation->info->traits & (OP_SEND | OP_RECV))
		add_message(messages, process, operation);
}

void messages_end_process(struct messages *messages, const struct process *process, bool is_whole)
{
	struct message_party *party = party_of(messages, process);

	party->was_read = true;
	/* A post is recorded when it returns, so that of another thread may be missing. */
	party->is_unsure |= !is_whole || process->is_incomplete || messages->is_full ||
			    messages->out_of_memory ||
			    (party->has_threads && process->state != PROCESS_EXITED);
	if (party->is_unsure)
		messages->end_count = messages->kept_count;
	messages->kept_count = messages->end_count;
}

void messages_free(struct messages *messages)
{
	for (size_t i = 0; messages->parties && i < messages->job->process_count; i++)
		free(messages->parties[i].vague);
	free(messages->parties);
	free(messages->ends);
}
