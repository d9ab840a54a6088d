/* Makes the call of an op, and overwrites whatever libfabric lets a program reuse. */
#include <rdma/fi_atomic.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>
#include <stdlib.h>
#include <string.h>

#include "mix.h"

#define POSTED_RECEIVES 6

/* All that a call points to, apart from the data. */
struct arguments {
	struct fid_ep *ep;
	fi_addr_t peer;
	uint64_t address, key, id;
	size_t count;
	void *desc[2], *no_desc[1];
	struct iovec iov[2];
	struct fi_ioc ioc[2], compare, result;
	struct fi_rma_iov rma_iov;
	struct fi_rma_ioc rma_ioc;
	union {
		struct fi_msg plain;
		struct fi_msg_tagged tagged;
		struct fi_msg_rma rma;
		struct fi_msg_atomic atomic;
	} msg;
};

/* The first iovec lies after the second, and what FI_CSWAP compares after both. */
void op_prepare(struct op *op)
{
	const size_t rest = op->size - op->cut;
	char *local;

	if (fetches(op))
		op->result = memset(allocate(op->size), 0, op->size);
	if (op->family != READ) {
		op->buffer = allocate(op->family == COMPARE ? 2 * op->size : op->size);
		memcpy(op->buffer + rest, op->payload, op->cut);
		memcpy(op->buffer, op->payload + op->cut, rest);
		if (op->family == COMPARE)
			memcpy(op->buffer + op->size, op->before, op->size);
	}
	local = op->family == READ ? op->result : op->buffer;
	if (op->registers)
		CHECK(fi_mr_reg(mix.nodes[op->from].domain, local, op->size,
				FI_SEND | FI_READ | FI_WRITE, 0, index_of(op), 0, &op->region,
				NULL));
}

void op_release(struct op *op)
{
	if (op->buffer)
		explicit_bzero(op->buffer, op->family == COMPARE ? 2 * op->size : op->size);
	if (op->region)
		CHECK(fi_close(&op->region->fid));
	free(op->buffer);
	op->buffer = NULL;
	op->region = NULL;
}

static ssize_t post_message(struct op *op, struct arguments *a)
{
	switch (op->form) {
	case PLAIN:
		return fi_send(a->ep, op->buffer, op->size, a->desc[0], a->peer, op);
	case VECTOR:
		return fi_sendv(a->ep, a->iov, a->desc, a->count, a->peer, op);
	case MSG:
		a->msg.plain = (struct fi_msg){ a->iov, a->desc, a->count, a->peer, op, a->id };
		return fi_sendmsg(a->ep, &a->msg.plain, op->flags);
	case INJECT:
		return fi_inject(a->ep, op->buffer, op->size, a->peer);
	case DATA:
		return fi_senddata(a->ep, op->buffer, op->size, a->desc[0], a->id, a->peer, op);
	default:
		return fi_injectdata(a->ep, op->buffer, op->size, a->id, a->peer);
	}
}

static ssize_t post_tagged(struct op *op, struct arguments *a)
{
	const uint64_t tag = index_of(op);

	switch (op->form) {
	case PLAIN:
		return fi_tsend(a->ep, op->buffer, op->size, a->desc[0], a->peer, tag, op);
	case VECTOR:
		return fi_tsendv(a->ep, a->iov, a->desc, a->count, a->peer, tag, op);
	case MSG:
		a->msg.tagged = (struct fi_msg_tagged){ a->iov, a->desc, a->count, a->peer,
							tag,	0,	 op,	   a->id };
		return fi_tsendmsg(a->ep, &a->msg.tagged, op->flags);
	case INJECT:
		return fi_tinject(a->ep, op->buffer, op->size, a->peer, tag);
	case DATA:
		return fi_tsenddata(a->ep, op->buffer, op->size, a->desc[0], a->id, a->peer, tag,
				    op);
	default:
		return fi_tinjectdata(a->ep, op->buffer, op->size, a->id, a->peer, tag);
	}
}

static ssize_t post_rma(struct op *op, struct arguments *a)
{
	const bool reads = op->family == READ;

	switch (op->form) {
	case PLAIN:
		if (reads)
			return fi_read(a->ep, op->result, op->size, a->desc[0], a->peer, a->address,
				       a->key, op);
		return fi_write(a->ep, op->buffer, op->size, a->desc[0], a->peer, a->address,
				a->key, op);
	case VECTOR:
		return (reads ? fi_readv : fi_writev)(a->ep, a->iov, a->desc, a->count, a->peer,
						      a->address, a->key, op);
	case MSG:
		a->rma_iov = (struct fi_rma_iov){ a->address, op->size, a->key };
		a->msg.rma = (struct fi_msg_rma){ a->iov,      a->desc, a->count, a->peer,
						  &a->rma_iov, 1,	op,	  a->id };
		return (reads ? fi_readmsg : fi_writemsg)(a->ep, &a->msg.rma, op->flags);
	case INJECT:
		return fi_inject_write(a->ep, op->buffer, op->size, a->peer, a->address, a->key);
	case DATA:
		return fi_writedata(a->ep, op->buffer, op->size, a->desc[0], a->id, a->peer,
				    a->address, a->key, op);
	default:
		return fi_inject_writedata(a->ep, op->buffer, op->size, a->id, a->peer, a->address,
					   a->key);
	}
}

static ssize_t post_atomic(struct op *op, struct arguments *a)
{
	const enum fi_op operation = op->family == COMPARE ? FI_CSWAP : FI_SUM;
	const size_t words = op->size / WORD;

	for (size_t i = 0; i < a->count; i++)
		a->ioc[i] = (struct fi_ioc){ a->iov[i].iov_base, a->iov[i].iov_len / WORD };
	a->compare = (struct fi_ioc){ op->buffer + op->size, words };
	a->result = (struct fi_ioc){ op->result, words };
	a->rma_ioc = (struct fi_rma_ioc){ a->address, words, a->key };
	a->msg.atomic = (struct fi_msg_atomic){ a->ioc, a->desc,   a->count,  a->peer, &a->rma_ioc,
						1,	FI_UINT64, operation, op,      0 };

#define TARGET a->peer, a->address, a->key, FI_UINT64, operation
#define CALL(family, form) ((family)*FORMS + (form))
	switch (CALL(op->family, op->form)) {
	case CALL(ATOMIC, PLAIN):
		return fi_atomic(a->ep, op->buffer, words, a->desc[0], TARGET, op);
	case CALL(ATOMIC, VECTOR):
		return fi_atomicv(a->ep, a->ioc, a->desc, a->count, TARGET, op);
	case CALL(ATOMIC, MSG):
		return fi_atomicmsg(a->ep, &a->msg.atomic, op->flags);
	case CALL(ATOMIC, INJECT):
		return fi_inject_atomic(a->ep, op->buffer, words, TARGET);
	case CALL(FETCH, PLAIN):
		return fi_fetch_atomic(a->ep, op->buffer, words, a->desc[0], op->result, NULL,
				       TARGET, op);
	case CALL(FETCH, VECTOR):
		return fi_fetch_atomicv(a->ep, a->ioc, a->desc, a->count, &a->result, a->no_desc, 1,
					TARGET, op);
	case CALL(FETCH, MSG):
		return fi_fetch_atomicmsg(a->ep, &a->msg.atomic, &a->result, a->no_desc, 1,
					  op->flags);
	case CALL(COMPARE, PLAIN):
		return fi_compare_atomic(a->ep, op->buffer, words, a->desc[0], a->compare.addr,
					 NULL, op->result, NULL, TARGET, op);
	case CALL(COMPARE, VECTOR):
		return fi_compare_atomicv(a->ep, a->ioc, a->desc, a->count, &a->compare, a->no_desc,
					  1, &a->result, a->no_desc, 1, TARGET, op);
	default:
		return fi_compare_atomicmsg(a->ep, &a->msg.atomic, &a->compare, a->no_desc, 1,
					    &a->result, a->no_desc, 1, op->flags);
	}
}

ssize_t op_post(struct op *op)
{
	const struct node *node = &mix.nodes[op->from], *target = &mix.nodes[op->to];
	char *local = op->family == READ ? op->result : op->buffer;
	void *desc = op->region ? fi_mr_desc(op->region) : NULL;
	const struct iovec rest = { local, op->size - op->cut };
	struct arguments a = {
		.ep = node->ep,
		.peer = node->addresses[op->to],
		.address = target->base + op->offset,
		.key = target->key,
		.id = index_of(op),
		.count = op->cut ? 2 : 1,
		.desc = { desc, desc },
		.iov = { { local + rest.iov_len, op->cut } },
	};
	ssize_t result;

	a.iov[a.count - 1] = rest;
	result = op->family == MESSAGE	? post_message(op, &a)
		 : op->family == TAGGED ? post_tagged(op, &a)
		 : op->family < ATOMIC	? post_rma(op, &a)
					: post_atomic(op, &a);
	explicit_bzero(&a, sizeof(a));
	return result;
}

/* Only a few at a time, so that some messages are unexpected. Each takes any message. */
void post_receives(struct node *node)
{
	for (enum family family = MESSAGE; family <= TAGGED; family++) {
		struct receive_queue *queue = &node->queues[family];

		while (queue->posted < queue->planned &&
		       (!has(UNEXPECTED) || queue->posted < queue->completed + POSTED_RECEIVES)) {
			struct receive *receive = &queue->receives[queue->posted++];

			receive->buffer = allocate(MAX_SIZE);
			if (family == MESSAGE)
				CHECK(fi_recv(node->ep, receive->buffer, MAX_SIZE, NULL,
					      FI_ADDR_UNSPEC, receive));
			else
				CHECK(fi_trecv(node->ep, receive->buffer, MAX_SIZE, NULL,
					       FI_ADDR_UNSPEC, 0, MAX_OPS - 1, receive));
		}
	}
}
