/* The buffers of any post, whichever of libfabric's forms it has: plain, vector or message. */
#ifndef LFI_OPS_POST_H
#define LFI_OPS_POST_H

#include "ops/arguments.h"

enum post_part {
	PART_MAIN, /* what is sent, or where a receive or an RMA read puts its data */
	PART_COMPARE,
	PART_RESULT,
	PART_COUNT
};

/* A post's arguments and its message. Its vectors are the program's until post_own_vectors(). */
struct post {
	union arguments arguments;
	union {
		struct fi_msg msg;
		struct fi_msg_tagged tagged;
		struct fi_msg_rma rma;
		struct fi_msg_atomic atomic;
	} message;
	enum op op;
	/* The vectors of one element that post_replace() makes. */
	struct iovec replaced[PART_RESULT];
	void *replaced_desc[PART_RESULT];
};

struct post_segment {
	void *start;
	size_t bytes;
	void *desc;
};

/* For an op with OP_POST. False if its message is NULL. The post must not be moved afterwards. */
bool post_load(struct post *post, enum op op, const union arguments *arguments);

size_t post_segment_count(const struct post *post, enum post_part part);
struct post_segment post_segment(const struct post *post, enum post_part part, size_t index);

/* The elements of its vector of remote buffers; 0 if it has none. */
size_t post_remote_count(const struct post *post);

/* The size of a part that goes to the peer; else 0. */
size_t post_outbound_bytes(const struct post *post, enum post_part part);

/* Copies the vectors to memory that *@memory then holds, for free(). False without memory. */
bool post_own_vectors(struct post *post, void **memory);

/* Gives an outbound part one other buffer of the same size. */
void post_replace(struct post *post, enum post_part part, void *start, void *desc);
/* Where descriptors are ignored, a vector of them may be any pointer. */
void post_forget_descs(struct post *post);
void post_set_context(struct post *post, void *context);

#endif
