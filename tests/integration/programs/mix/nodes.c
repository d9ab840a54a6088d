/* Opens and closes the endpoints of a round. The fixture has only two, and asks for no order. */
#include <rdma/fi_cm.h>
#include <stdlib.h>
#include <string.h>

#include "mix.h"

void *allocate(size_t size)
{
	void *memory = malloc(size ? size : 1);

	if (!memory)
		die("out of memory");
	return memory;
}

static void ask_for_order(void)
{
	struct fi_info *hints = mix.info;

	hints->tx_attr->msg_order &= FI_ORDER_SAS | FI_ORDER_ATOMIC_RAR | FI_ORDER_ATOMIC_RAW |
				     FI_ORDER_ATOMIC_WAR | FI_ORDER_ATOMIC_WAW;
	hints->rx_attr->msg_order = hints->tx_attr->msg_order;
	CHECK(fi_getinfo(mix.options.api_version, NULL, NULL, 0, hints, &mix.info));
	fi_freeinfo(hints);
}

void fabric_open(void)
{
	mix.info = fixture_find(&mix.options);
	if (has(ORDER))
		ask_for_order();
	if (mix.info->domain_attr->mr_mode & FI_MR_LOCAL)
		die("%s wants every buffer registered", mix.options.provider);
	CHECK(fi_fabric(mix.info->fabric_attr, &mix.fabric, NULL));
	for (size_t i = 0; i < NODES; i++) {
		if (i < (is_shared() ? 1 : THREADS))
			CHECK(fi_domain(mix.fabric, mix.info, &mix.nodes[i].domain, NULL));
		else
			mix.nodes[i].domain = mix.nodes[is_shared() ? 0 : i - THREADS].domain;
	}
}

void fabric_close(void)
{
	for (size_t i = 0; i < (is_shared() ? 1 : THREADS); i++)
		CHECK(fi_close(&mix.nodes[i].domain->fid));
	CHECK(fi_close(&mix.fabric->fid));
	fi_freeinfo(mix.info);
}

static struct fid_cntr *bind_counter(struct node *node, uint64_t flags)
{
	struct fi_cntr_attr attr = { .events = FI_CNTR_EVENTS_COMP,
				     .wait_obj = mix.options.wait_object };
	struct fid_cntr *counter;

	CHECK(fi_cntr_open(node->domain, &attr, &counter, NULL));
	CHECK(fi_ep_bind(node->ep, &counter->fid, flags));
	return counter;
}

static void open_endpoint(struct node *node, bool counts)
{
	struct fi_cq_attr cq_attr = { .format = FI_CQ_FORMAT_TAGGED,
				      .wait_obj = mix.options.wait_object };
	struct fi_av_attr av_attr = { .type = mix.options.av_type, .count = NODES };

	mix.info->tx_attr->op_flags =
		mix.options.bind_flags && node->completes_by_default ? FI_COMPLETION : 0;
	CHECK(fi_av_open(node->domain, &av_attr, &node->av, NULL));
	CHECK(fi_cq_open(node->domain, &cq_attr, &node->cq, NULL));
	CHECK(fi_endpoint(node->domain, mix.info, &node->ep, NULL));
	CHECK(fi_ep_bind(node->ep, &node->av->fid, 0));
	CHECK(fi_ep_bind(node->ep, &node->cq->fid, FI_TRANSMIT | mix.options.bind_flags));
	CHECK(fi_ep_bind(node->ep, &node->cq->fid, FI_RECV));
	if (counts) {
		node->transmits = bind_counter(node, FI_SEND | FI_READ | FI_WRITE);
		node->receives = bind_counter(node, FI_RECV);
	}
	CHECK(fi_enable(node->ep));
}

static void open_target(struct node *node, size_t index)
{
	node->window = memset(allocate(node->window_size), 0, node->window_size);
	for (const struct op *op = mix.ops; op < mix.ops + mix.op_count; op++)
		if (op->to == index && !is_send(op) && !op->follows)
			memcpy(node->window + op->offset, op->before, op->size);
	CHECK(fi_mr_reg(node->domain, node->window, node->window_size,
			FI_REMOTE_READ | FI_REMOTE_WRITE, 0, MAX_OPS + index, 0, &node->region,
			NULL));
	node->key = fi_mr_key(node->region);
	if (mix.info->domain_attr->mr_mode & FI_MR_VIRT_ADDR)
		node->base = (uintptr_t)node->window;
	for (size_t i = 0; i < ARRAY_LENGTH(node->queues); i++) {
		/* One more than is sent, to catch a message that comes twice. */
		const size_t size = ++node->queues[i].planned * sizeof(struct receive);

		node->queues[i].receives = memset(allocate(size), 0, size);
	}
}

void nodes_open(void)
{
	for (size_t i = 0; i < NODES; i++) {
		open_endpoint(&mix.nodes[i], i < THREADS);
		if (i < THREADS)
			open_target(&mix.nodes[i], i);
	}
	for (size_t i = 0; i < NODES; i++) {
		char name[NAME_BYTES];
		size_t length = sizeof(name);

		CHECK(fi_getname(&mix.nodes[i].ep->fid, name, &length));
		for (struct node *node = mix.nodes; node < mix.nodes + NODES; node++)
			if (CHECK(fi_av_insert(node->av, name, 1, &node->addresses[i], 0, NULL)) !=
			    1)
				die("fi_av_insert took no address");
	}
}

void nodes_close(void)
{
	for (struct node *node = mix.nodes; node < mix.nodes + NODES; node++)
		if (node->ep)
			CHECK(fi_close(&node->ep->fid));
	for (struct op *op = mix.ops; op < mix.ops + mix.op_count; op++) {
		op_release(op);
		free(op->result);
	}
	for (struct node *node = mix.nodes; node < mix.nodes + NODES; node++) {
		if (node->transmits) {
			CHECK(fi_close(&node->transmits->fid));
			CHECK(fi_close(&node->receives->fid));
		}
		CHECK(fi_close(&node->cq->fid));
		CHECK(fi_close(&node->av->fid));
		if (node->region)
			CHECK(fi_close(&node->region->fid));
		free(node->window);
		for (size_t i = 0; i < ARRAY_LENGTH(node->queues); i++) {
			for (size_t j = 0; j < node->queues[i].posted; j++)
				free(node->queues[i].receives[j].buffer);
			free(node->queues[i].receives);
		}
	}
}
