/*
 * Finds which receive took which send, where that is certain. No clock decides it. Of the messages
 * that one endpoint sends to another with one tag, the Nth goes to the Nth receive, in the order of
 * posting, that took any of them. So all of both must be known, from the start.
 */
#ifndef LFI_RESULTS_READER_MESSAGES_H
#define LFI_RESULTS_READER_MESSAGES_H

#include "results/reader/operations.h"

#define MAX_MESSAGE_ENDS ((size_t)1 << 21)
#define MAX_VAGUE_RECEIVES 64

enum end_role {
	ROLE_SEND,
	ROLE_RECEIVE,
	ROLE_UNKNOWN, /* a receive that may have taken a message, or not */
};

struct message_end {
	const struct endpoint_chunk *to;
	const struct endpoint_chunk *from; /* NULL for a receive that names no source */
	uint64_t tag;
	uint64_t number; /* of its post's record */
	uint64_t posted_ns, returned_ns;
	union {
		uint64_t completed_ns; /* of a receive */
		uint64_t peer;	       /* of a send */
	};
	uint64_t bytes;
	uint32_t data; /* no provider carries less of it */
	uint32_t process;
	int32_t tid, completing_tid;
	uint8_t role; /* enum end_role */
	bool is_tagged;
	bool has_data;
};

/* One of ROLE_UNKNOWN that would take several tags. */
struct vague_receive {
	const struct endpoint_chunk *to;
	uint64_t tag, ignore, number;
};

/* What one process of the job has added. */
struct message_party {
	bool was_read;
	bool is_unsure; /* of what it has sent or received */
	bool has_threads;
	int32_t tid;
	bool has_lost[MESSAGE_KIND_COUNT]; /* track of which receives took what */
	struct vague_receive *vague;
	size_t vague_count;
};

struct messages {
	const struct job *job;
	struct message_party *parties; /* for each process */
	struct message_end *ends;
	size_t end_count;
	size_t kept_count;    /* those of the processes that are done */
	uint64_t send_count;  /* all that were added */
	bool has_other_sends; /* that may have gone to any endpoint */
	bool has_borrowed;
	bool is_full;
	bool out_of_memory;
};

/* False if memory ran out. */
bool messages_start(struct messages *messages, const struct job *job);
/* A process's operations come together, and are followed by messages_end_process(). */
void messages_add(struct messages *messages, const struct process *process,
		  const struct operation *operation);
void messages_end_process(struct messages *messages, const struct process *process, bool is_whole);
void messages_free(struct messages *messages);

#endif
