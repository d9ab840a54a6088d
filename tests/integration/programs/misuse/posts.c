/*
 * The data calls. A post has count= segments of size= bytes from at=, with the descriptor of region
 * desc= (the last one that of last_desc=), and a context= by number: 0 is NULL, and by default it
 * is a new one. It must succeed, unless try=1, which makes it once and notes the result.
 */
#include <rdma/fi_atomic.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>
#include <stdio.h>
#include <string.h>

#include "misuse.h"

#define SEGMENT_LIMIT 4
#define NAMED_CONTEXTS 16
#define FRESH_CONTEXTS (1 << 17)
#define RESULT_AT 1024
#define COMPARE_AT 2048
#define NO_SUCH_CALL 1

struct post {
	struct fid_ep *ep;
	struct iovec iov[SEGMENT_LIMIT];
	void *desc[SEGMENT_LIMIT], **descs, *result_desc, *compare_desc, *context;
	struct fi_rma_iov targets[SEGMENT_LIMIT];
	size_t count, target_count;
	fi_addr_t peer;
	uint64_t flags, key;
};

static void *context_argument(void)
{
	static struct fi_context2 contexts[NAMED_CONTEXTS + FRESH_CONTEXTS];
	static size_t fresh;
	const size_t index = argument_number("context", NAMED_CONTEXTS + fresh++ % FRESH_CONTEXTS);

	return index ? &contexts[index] : NULL;
}

#define CALL(call, ...)               \
	if (strcmp(name, #call) == 0) \
	return fi_##call(p->ep, __VA_ARGS__)

static ssize_t call_message(const char *name, struct post *p)
{
	const struct fi_msg msg = { p->iov, p->descs, p->count, p->peer, p->context, 0 };
	const struct fi_msg_tagged tagged = { p->iov, p->descs, p->count,   p->peer,
					      0,      0,	p->context, 0 };
	void *buf = p->iov->iov_base;
	const size_t size = p->iov->iov_len;

	CALL(send, buf, size, *p->desc, p->peer, p->context);
	CALL(senddata, buf, size, *p->desc, 1, p->peer, p->context);
	CALL(sendv, p->iov, p->descs, p->count, p->peer, p->context);
	CALL(sendmsg, &msg, p->flags);
	CALL(inject, buf, size, p->peer);
	CALL(recv, buf, size, *p->desc, p->peer, p->context);
	CALL(recvv, p->iov, p->descs, p->count, p->peer, p->context);
	CALL(recvmsg, &msg, p->flags);
	CALL(tsend, buf, size, *p->desc, p->peer, 0, p->context);
	CALL(tsendmsg, &tagged, p->flags);
	CALL(tinject, buf, size, p->peer, 0);
	CALL(trecv, buf, size, *p->desc, p->peer, 0, 0, p->context);
	CALL(trecvmsg, &tagged, p->flags);
	return NO_SUCH_CALL;
}

static ssize_t call_remote(const char *name, struct post *p)
{
	const struct fi_msg_rma msg = { p->iov,	    p->descs,	     p->count,	 p->peer,
					p->targets, p->target_count, p->context, 0 };
	void *buf = p->iov->iov_base;
	const size_t size = p->iov->iov_len, words = size / sizeof(uint64_t);
	const enum fi_op op = argument_number("only_read", 0) ? FI_ATOMIC_READ : FI_SUM;

	CALL(write, buf, size, *p->desc, p->peer, 0, p->key, p->context);
	CALL(writemsg, &msg, p->flags);
	CALL(inject_write, buf, size, p->peer, 0, p->key);
	CALL(read, buf, size, *p->desc, p->peer, 0, p->key, p->context);
	CALL(readmsg, &msg, p->flags);
	CALL(atomic, buf, words, *p->desc, p->peer, 0, p->key, FI_UINT64, op, p->context);
	CALL(inject_atomic, buf, words, p->peer, 0, p->key, FI_UINT64, op);
	CALL(fetch_atomic, buf, words, *p->desc, memory + RESULT_AT, p->result_desc, p->peer, 0,
	     p->key, FI_UINT64, op, p->context);
	CALL(compare_atomic, buf, words, *p->desc, memory + COMPARE_AT, p->compare_desc,
	     memory + RESULT_AT, p->result_desc, p->peer, 0, p->key, FI_UINT64, FI_CSWAP,
	     p->context);
	return NO_SUCH_CALL;
}

static void read_post(struct post *p, bool receives, bool is_remote)
{
	const size_t size = argument_number("size", 8);
	char *start = memory + argument_number("at", receives ? 512 : 0);

	*p = (struct post){
		.ep = node_argument()->ep,
		.descs = argument_number("desc_array", 1) ? p->desc : NULL,
		.result_desc = descriptor_named("result_desc"),
		.compare_desc = descriptor_named("compare_desc"),
		.context = context_argument(),
		.count = argument_number("count", 1),
		.target_count = argument_number("targets", 1),
		.peer = argument_number("peer", receives ? FI_ADDR_UNSPEC : 0),
		.flags = argument_keywords("flags", bits, 0),
		.key = is_remote ? target_key() : 0,
	};
	if (p->count - 1 >= SEGMENT_LIMIT || p->target_count - 1 >= SEGMENT_LIMIT)
		die("too many or too few segments");
	for (size_t i = 0; i < SEGMENT_LIMIT; i++) {
		p->iov[i] = (struct iovec){ start + i * size, size };
		p->desc[i] = descriptor_named("desc");
		p->targets[i] = (struct fi_rma_iov){ 0, size * p->count / p->target_count, p->key };
	}
	if (argument_number("junk_descs", 0))
		p->descs = (void **)1;
	if (argument("last_desc", NULL))
		p->desc[p->count - 1] = descriptor_named("last_desc");
}

bool post(const char *name)
{
	const bool is_remote =
		strstr(name, "write") || strstr(name, "read") || strstr(name, "atomic");
	const bool only_tries = argument_number("try", 0);
	const uint64_t deadline = deadline_from_now();
	struct post described;
	ssize_t result;

	read_post(&described, strstr(name, "recv"), is_remote);
	while ((result = (is_remote ? call_remote : call_message)(name, &described)) ==
		       -FI_EAGAIN &&
	       !only_tries) {
		check_deadline(deadline, name);
		fi_cq_read(node_argument()->cq, NULL, 0);
	}
	if (only_tries)
		printf("%zd, ", result);
	else
		check_result(result, name);
	return result != NO_SUCH_CALL;
}

void cancel(void)
{
	CHECK(fi_cancel(&node_argument()->ep->fid, context_argument()));
}
