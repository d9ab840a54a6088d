/* Makes endpoints in the way that scene= names, sends through each and prints the ledger. */
#include <inttypes.h>
#include <rdma/fi_cm.h>
#include <stdio.h>

#include "ledger/node.h"

#define MESSAGES 5
#define CONTEXTS 2

/* Without flags it is fi_endpoint() by another name, and the report says so. */
static void play_endpoint2(struct node *node)
{
	int result;

	node_open(node, node_hints(FI_EP_RDM, FI_MSG));
	EXPECT(fi_endpoint2(node->domain, node->info, &node->ep, FI_PEER_TRANSFER, NULL) ==
	       -FI_ENOSYS);
	do {
		ledger_begin();
		result = fi_endpoint2(node->domain, node->info, &node->ep, 0, NULL);
	} while (ledger_end("fi_endpoint", 0, result) == -INJECTED_ERROR);
	CHECK(result);
	node_open_endpoint(node);
	node_exchange(node, node->ep, node->ep, node->self, MESSAGES);
}

static void play_scalable(struct node *node)
{
	struct fi_info *hints = node_hints(FI_EP_RDM, FI_MSG | FI_NAMED_RX_CTX);
	struct fid_ep *senders[CONTEXTS], *receivers[CONTEXTS];

	hints->ep_attr->tx_ctx_cnt = hints->ep_attr->rx_ctx_cnt = CONTEXTS;
	node_open(node, hints);
	MUST(fi_scalable_ep, node->domain, node->info, &node->ep, NULL);
	MUST(fi_scalable_ep_bind, node->ep, &node->av->fid, 0);
	for (int i = 0; i < CONTEXTS; i++) {
		MUST(fi_tx_context, node->ep, i, NULL, &senders[i], NULL);
		MUST(fi_ep_bind, senders[i], &node->cq->fid, FI_TRANSMIT);
		MUST(fi_enable, senders[i]);
		MUST(fi_rx_context, node->ep, i, NULL, &receivers[i], NULL);
		MUST(fi_ep_bind, receivers[i], &node->cq->fid, FI_RECV);
		MUST(fi_enable, receivers[i]);
	}
	MUST(fi_enable, node->ep);
	node->self = node_insert(node, node->ep);
	for (int i = 0; i < CONTEXTS; i++)
		node_exchange(node, senders[i], receivers[i], fi_rx_addr(node->self, i, 1),
			      MESSAGES);
	for (int i = 0; i < CONTEXTS; i++) {
		MUST(fi_close, &senders[i]->fid);
		MUST(fi_close, &receivers[i]->fid);
	}
}

static void play_shared(struct node *node)
{
	struct fi_info *hints = node_hints(FI_EP_RDM, FI_MSG);
	struct fid_stx *transmit;
	struct fid_ep *receive, *eps[CONTEXTS];

	hints->ep_attr->tx_ctx_cnt = hints->ep_attr->rx_ctx_cnt = FI_SHARED_CONTEXT;
	node_open(node, hints);
	MUST(fi_stx_context, node->domain, node->info->tx_attr, &transmit, NULL);
	MUST(fi_srx_context, node->domain, node->info->rx_attr, &receive, NULL);
	for (int i = 0; i < CONTEXTS; i++) {
		MUST(fi_endpoint, node->domain, node->info, &eps[i], NULL);
		MUST(fi_ep_bind, eps[i], &transmit->fid, 0);
		MUST(fi_ep_bind, eps[i], &receive->fid, 0);
		node_enable(node, eps[i]);
	}
	for (int i = 0; i < CONTEXTS; i++)
		node_exchange(node, eps[i], receive, node_insert(node, eps[i]), MESSAGES);
	for (int i = 0; i < CONTEXTS; i++)
		MUST(fi_close, &eps[i]->fid);
	MUST(fi_close, &receive->fid);
	MUST(fi_close, &transmit->fid);
}

static void play_alias(struct node *node)
{
	struct fid_ep *alias = NULL;

	node_open(node, node_hints(FI_EP_RDM, FI_MSG));
	node_open_endpoint(node);
	MUST(fi_ep_alias, node->ep, &alias, FI_TRANSMIT | FI_COMPLETION);
	EXPECT(alias);
	node_exchange(node, alias, node->ep, node->self, MESSAGES);
	MUST(fi_close, &alias->fid);
	node_exchange(node, node->ep, node->ep, node->self, MESSAGES);
}

/* Prints a line of [context, error]. */
static void print_completion(struct node *node)
{
	const uint64_t deadline = deadline_from_now();
	struct fi_cq_err_entry entry = { 0 };
	ssize_t result;

	while ((result = TRY(fi_cq_read, node->cq, &entry, 1)) == -FI_EAGAIN)
		check_deadline(deadline, "a completion");
	CHECK(result == -FI_EAVAIL ? TRY(fi_cq_readerr, node->cq, &entry, 0) : result);
	printf("[%" PRIuPTR ", %d]\n", (uintptr_t)entry.op_context, entry.err);
}

/* Posts the receives= and then the sends=, whose sizes are their contexts, and awaits them all. */
static void post_by_size(struct node *node, struct fid_ep *from, struct fid_ep *to)
{
	static const uint64_t sent[NODE_WORDS];
	const struct list receives = argument_list("receives", "64");
	const struct list sends = argument_list("sends", "8");

	for (size_t i = 0; i < receives.count; i++) {
		const uintptr_t size = list_number(&receives, i);

		POST(node, size, fi_recv, to, node->words, size, NULL, FI_ADDR_UNSPEC,
		     (void *)size);
	}
	for (size_t i = 0; i < sends.count; i++) {
		const uintptr_t size = list_number(&sends, i);

		POST(node, size, fi_send, from, sent, size, NULL, node->self, (void *)size);
	}
	for (size_t i = 0; i < receives.count + sends.count; i++)
		print_completion(node);
}

static void play_datagram(struct node *node)
{
	node_open(node, node_hints(FI_EP_DGRAM, FI_MSG));
	node_open_endpoint(node);
	post_by_size(node, node->ep, node->ep);
}

static struct fid_ep *open_connected(struct node *node, struct fi_info *info, struct fid_ep *shared)
{
	struct fid_ep *ep;

	MUST(fi_endpoint, node->domain, info, &ep, NULL);
	if (shared)
		MUST(fi_ep_bind, ep, &shared->fid, 0);
	node_enable(node, ep);
	return ep;
}

/* With shared=1 both ends receive through one shared context. */
static void play_connected(struct node *node)
{
	struct fi_info *hints = node_hints(FI_EP_MSG, FI_MSG), *request;
	struct fid_ep *client, *server, *shared = NULL;
	const bool shares = argument_number("shared", 0);
	char name[ADDRESS_BYTES];
	size_t length = sizeof(name);
	struct fid_pep *listener;

	hints->ep_attr->rx_ctx_cnt = shares ? FI_SHARED_CONTEXT : 0;
	node_open(node, hints);
	if (shares)
		MUST(fi_srx_context, node->domain, node->info->rx_attr, &shared, NULL);
	MUST(fi_passive_ep, node->fabric, node->info, &listener, NULL);
	MUST(fi_pep_bind, listener, &node->eq->fid, 0);
	MUST(fi_listen, listener);
	MUST(fi_getname, &listener->fid, name, &length);
	client = open_connected(node, node->info, shared);
	MUST(fi_connect, client, name, NULL, 0);
	request = node_event(node, FI_CONNREQ);
	server = open_connected(node, request, shared);
	MUST(fi_accept, server, NULL, 0);
	fi_freeinfo(request);
	node_event(node, FI_CONNECTED);
	node_event(node, FI_CONNECTED);
	MUST(fi_getpeer, client, name, &length);
	node_exchange(node, client, shares ? shared : server, 0, MESSAGES);
	node_exchange(node, server, shares ? shared : client, 0, MESSAGES);
	if (argument("sends", NULL))
		post_by_size(node, client, shares ? shared : server);
	MUST(fi_shutdown, client, 0);
	MUST(fi_close, &client->fid);
	MUST(fi_close, &server->fid);
	MUST(fi_close, &listener->fid);
	if (shares)
		MUST(fi_close, &shared->fid);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "endpoint2", play_endpoint2 }, { "scalable", play_scalable },
		{ "shared", play_shared },	 { "alias", play_alias },
		{ "connected", play_connected }, { "datagram", play_datagram },
	};

	return play_scene(argc, argv, scenes, ARRAY_LENGTH(scenes));
}
