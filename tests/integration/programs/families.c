/* Uses one family of calls, named by scene=, checks its effects and prints the ledger. */
#include <arpa/inet.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_collective.h>
#include <rdma/fi_trigger.h>

#include "ledger/node.h"

#define ELEMENTS 3
#define OPERAND_BYTES (ELEMENTS * sizeof(uint64_t))

/* Every form of atomic works on the first ELEMENTS words of the node. */
struct operands {
	uint64_t values[ELEMENTS], compared[ELEMENTS], results[ELEMENTS];
	struct fi_ioc value_vector, compared_vector, result_vector;
	struct fi_rma_ioc target;
	struct fi_msg_atomic message;
};

static void write_atomically(struct node *node, struct operands *with)
{
	const uint64_t address = with->target.addr, key = with->target.key;

	POST(node, OPERAND_BYTES, fi_inject_atomic, node->ep, with->values, ELEMENTS, node->self,
	     address, key, FI_UINT64, FI_SUM);
	POST(node, OPERAND_BYTES, fi_atomic, node->ep, with->values, ELEMENTS, NULL, node->self,
	     address, key, FI_UINT64, FI_SUM, NULL);
	POST(node, OPERAND_BYTES, fi_atomicv, node->ep, &with->value_vector, NULL, 1, node->self,
	     address, key, FI_UINT64, FI_SUM, NULL);
	POST(node, OPERAND_BYTES, fi_atomicmsg, node->ep, &with->message, FI_COMPLETION);
	node_wait(node, 3);
}

static void fetch_atomically(struct node *node, struct operands *with)
{
	const uint64_t address = with->target.addr, key = with->target.key;

	POST(node, OPERAND_BYTES, fi_fetch_atomic, node->ep, with->values, ELEMENTS, NULL,
	     with->results, NULL, node->self, address, key, FI_UINT64, FI_SUM, NULL);
	node_wait(node, 1);
	POST(node, OPERAND_BYTES, fi_fetch_atomicv, node->ep, &with->value_vector, NULL, 1,
	     &with->result_vector, NULL, 1, node->self, address, key, FI_UINT64, FI_SUM, NULL);
	node_wait(node, 1);
	POST(node, OPERAND_BYTES, fi_fetch_atomicmsg, node->ep, &with->message,
	     &with->result_vector, NULL, 1, FI_COMPLETION);
	node_wait(node, 1);
}

static void compare_atomically(struct node *node, struct operands *with)
{
	const uint64_t address = with->target.addr, key = with->target.key;

	with->message.op = FI_CSWAP;
	POST(node, OPERAND_BYTES, fi_compare_atomic, node->ep, with->values, ELEMENTS, NULL,
	     with->compared, NULL, with->results, NULL, node->self, address, key, FI_UINT64,
	     FI_CSWAP, NULL);
	node_wait(node, 1);
	POST(node, OPERAND_BYTES, fi_compare_atomicv, node->ep, &with->value_vector, NULL, 1,
	     &with->compared_vector, NULL, 1, &with->result_vector, NULL, 1, node->self, address,
	     key, FI_UINT64, FI_CSWAP, NULL);
	node_wait(node, 1);
	POST(node, OPERAND_BYTES, fi_compare_atomicmsg, node->ep, &with->message,
	     &with->compared_vector, NULL, 1, &with->result_vector, NULL, 1, FI_COMPLETION);
	node_wait(node, 1);
}

static void play_atomic(struct node *node)
{
	/* After seven additions only the second word equals what it is compared with. */
	struct operands with = {
		.values = { 1, 2, 3 },
		.compared = { 0, 14, 0 },
		.value_vector = { with.values, ELEMENTS },
		.compared_vector = { with.compared, ELEMENTS },
		.result_vector = { with.results, ELEMENTS },
		.target.count = ELEMENTS,
		.message = { .msg_iov = &with.value_vector,
			     .iov_count = 1,
			     .rma_iov = &with.target,
			     .rma_iov_count = 1,
			     .datatype = FI_UINT64,
			     .op = FI_SUM },
	};
	struct fid_mr *region;
	size_t limit;

	node_open(node, node_hints(FI_EP_RDM, FI_MSG | FI_ATOMIC));
	node_open_endpoint(node);
	region = node_register(node);
	with.message.addr = node->self;
	with.target.key = fi_mr_key(region);
	if (node->info->domain_attr->mr_mode & FI_MR_VIRT_ADDR)
		with.target.addr = (uintptr_t)node->words;
	MUST(fi_atomicvalid, node->ep, FI_UINT64, FI_SUM, &limit);
	write_atomically(node, &with);
	fetch_atomically(node, &with);
	compare_atomically(node, &with);
	EXPECT(with.results[0] == 7 && with.results[1] == 2 && with.results[2] == 21);
	MUST(fi_close, &region->fid);
}

/* The report names a call after its slot, which fi_join_collective() shares with fi_join(). */
static struct fid_mc *join(struct node *node, struct fid_av_set *set)
{
	struct fi_collective_addr address = { .set = set };
	struct fid_mc *group;

	MUST(fi_av_set_addr, set, &address.coll_addr);
	MUST(fi_join, node->ep, &address, FI_COLLECTIVE, &group, NULL);
	node_event(node, FI_JOIN_COMPLETE);
	return group;
}

static void play_collective(struct node *node)
{
	struct fi_av_set_attr attr = { .count = 1, .stride = 1 };
	uint64_t values[ELEMENTS] = { 1, 2, 3 };
	struct fid_av_set *set;
	struct fid_mc *group;
	fi_addr_t all;

	node_open(node, node_hints(FI_EP_RDM, FI_MSG | FI_COLLECTIVE));
	node_open_endpoint(node);
	MUST(fi_av_set, node->av, &attr, &set, NULL);
	group = join(node, set);
	all = fi_mc_addr(group);
	POST(node, 0, fi_barrier, node->ep, all, NULL);
	node_wait(node, 1);
	POST(node, OPERAND_BYTES, fi_allreduce, node->ep, values, ELEMENTS, NULL, node->words, NULL,
	     all, FI_UINT64, FI_SUM, 0, NULL);
	node_wait(node, 1);
	POST(node, OPERAND_BYTES, fi_allgather, node->ep, values, ELEMENTS, NULL,
	     node->words + ELEMENTS, NULL, all, FI_UINT64, 0, NULL);
	node_wait(node, 1);
	POST(node, OPERAND_BYTES, fi_broadcast, node->ep, values, ELEMENTS, NULL, all, node->self,
	     FI_UINT64, 0, NULL);
	node_wait(node, 1);
	EXPECT(node->words[2] == 3 && node->words[ELEMENTS + 2] == 3);
	MUST(fi_close, &group->fid);
	MUST(fi_close, &set->fid);
}

static struct fid_cntr *open_counter(struct node *node)
{
	struct fi_cntr_attr attr = { .events = FI_CNTR_EVENTS_COMP, .wait_obj = FI_WAIT_UNSPEC };
	struct fid_cntr *counter;

	MUST(fi_cntr_open, node->domain, &attr, &counter, NULL);
	return counter;
}

/* The provider posts the send itself once the counter moves, which is no second call. */
static void play_triggered(struct node *node)
{
	uint64_t value = 77;
	const struct iovec vector = { &value, sizeof(value) };
	struct fi_triggered_context trigger = { .event_type = FI_TRIGGER_THRESHOLD };
	struct fi_msg message = { .msg_iov = &vector, .iov_count = 1, .context = &trigger };
	struct fid_cntr *counter;

	node_open(node, node_hints(FI_EP_RDM, FI_MSG | FI_TRIGGER));
	node_open_endpoint(node);
	counter = open_counter(node);
	trigger.trigger.threshold = (struct fi_trigger_threshold){ counter, 2 };
	message.addr = node->self;
	POST(node, sizeof(value), fi_recv, node->ep, node->words, sizeof(value), NULL,
	     FI_ADDR_UNSPEC, NULL);
	POST(node, sizeof(value), fi_sendmsg, node->ep, &message, FI_TRIGGER | FI_COMPLETION);
	node_progress(node, deadline_from_now());
	EXPECT(node->words[0] == 0);
	MUST(fi_cntr_add, counter, 2);
	node_wait(node, 2);
	EXPECT(node->words[0] == value);
	MUST(fi_close, &counter->fid);
}

/* The provider also adds to the counter, for each send. */
static void play_counter(struct node *node)
{
	struct fid_cntr *counter;

	node_open(node, node_hints(FI_EP_RDM, FI_MSG));
	counter = open_counter(node);
	MUST(fi_endpoint, node->domain, node->info, &node->ep, NULL);
	MUST(fi_ep_bind, node->ep, &counter->fid, FI_SEND);
	node_open_endpoint(node);
	MUST(fi_cntr_set, counter, 10);
	MUST(fi_cntr_add, counter, 5);
	node_exchange(node, node->ep, node->ep, node->self, 4);
	MUST(fi_cntr_wait, counter, 19, 5000);
	EXPECT(TRY(fi_cntr_read, counter) == 19);
	MUST(fi_cntr_seterr, counter, 2);
	MUST(fi_cntr_adderr, counter, 1);
	EXPECT(TRY(fi_cntr_readerr, counter) == 3);
	MUST(fi_close, &node->ep->fid);
	node->ep = NULL;
	MUST(fi_close, &counter->fid);
}

static void play_event(struct node *node)
{
	struct fi_eq_entry entry = { .data = 5 };
	struct fi_eq_err_entry error = { 0 };
	uint32_t event;

	node_open(node, node_hints(FI_EP_RDM, FI_MSG));
	for (int i = 0; i < 2; i++)
		MUST(fi_eq_write, node->eq, FI_NOTIFY, &entry, sizeof(entry), 0);
	node_event(node, FI_NOTIFY);
	entry.data = 0;
	MUST(fi_eq_sread, node->eq, &event, &entry, sizeof(entry), 5000, 0);
	EXPECT(entry.data == 5);
	EXPECT(TRY(fi_eq_readerr, node->eq, &error, 0) == -FI_EAGAIN);
}

/* Registers twice in each of the three ways, and goes on where there is no memory. */
static void play_region(struct node *node)
{
	const struct iovec vector = { node->words, 200 };
	struct fi_mr_attr attr = { .mr_iov = &vector, .iov_count = 1, .access = FI_REMOTE_READ };

	node_open(node, node_hints(FI_EP_RDM, FI_MSG | FI_RMA));
	for (int round = 0; round < 2; round++) {
		struct fid_mr *regions[3];
		ssize_t results[3];

		results[0] = TRY_BYTES(100, fi_mr_reg, node->domain, node->words, 100,
				       FI_REMOTE_WRITE, 0, 1, 0, &regions[0], NULL);
		results[1] = TRY_BYTES(200, fi_mr_regv, node->domain, &vector, 1, FI_REMOTE_READ, 0,
				       2, 0, &regions[1], NULL);
		results[2] = TRY_BYTES(200, fi_mr_regattr, node->domain, &attr, 0, &regions[2]);
		for (size_t i = 0; i < ARRAY_LENGTH(regions); i++)
			if (results[i] != -FI_ENOMEM && CHECK(results[i]) == 0)
				MUST(fi_close, &regions[i]->fid);
	}
}

static void play_address(struct node *node)
{
	struct sockaddr_in found;
	size_t length = sizeof(found);
	fi_addr_t address;

	node_open(node, node_hints(FI_EP_RDM, FI_MSG));
	node_open_endpoint(node);
	EXPECT(MUST(fi_av_insertsvc, node->av, "127.0.0.1", "4711", &address, 0, NULL) == 1);
	MUST(fi_av_lookup, node->av, address, &found, &length);
	EXPECT(ntohs(found.sin_port) == 4711);
	MUST(fi_av_remove, node->av, &address, 1, 0);
}

static void play_setup(struct node *node)
{
	struct fi_cq_err_entry error = { 0 };
	size_t minimum = 128, length = sizeof(minimum);

	node_open(node, node_hints(FI_EP_RDM, FI_MSG));
	MUST(fi_endpoint, node->domain, node->info, &node->ep, NULL);
	MUST(fi_setopt, &node->ep->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV, &minimum, length);
	node_open_endpoint(node);
	MUST(fi_getopt, &node->ep->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV, &minimum, &length);
	POST(node, 8, fi_recv, node->ep, node->words, 8, NULL, FI_ADDR_UNSPEC, node);
	MUST(fi_cancel, &node->ep->fid, node);
	MUST(fi_cq_readerr, node->cq, &error, 0);
	EXPECT(error.err == FI_ECANCELED);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "atomic", play_atomic },
		{ "collective", play_collective },
		{ "triggered", play_triggered },
		{ "cntr", play_counter },
		{ "eq", play_event },
		{ "mr", play_region },
		{ "av", play_address },
		{ "setup", play_setup },
	};

	return play_scene(argc, argv, scenes, ARRAY_LENGTH(scenes));
}
