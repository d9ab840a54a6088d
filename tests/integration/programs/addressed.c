/*
 * A hub and two spokes, at the addresses hub=, first= and second=. The hub sends one message to the
 * first spoke and two to the second, and gets as many from them, into receives from any source or,
 * with directed=1, from that spoke. It prints which of the six failed. With service=1 the hub
 * inserts the spokes with fi_av_insertsvc().
 */
#include <arpa/inet.h>
#include <rdma/fi_cm.h>
#include <stdio.h>
#include <string.h>

#include "fixture/fixture.h"

#define NODES 3

static struct node {
	const char *host;
	struct fid_av *av;
	struct fid_cq *cq;
	struct fid_ep *ep;
	struct sockaddr_in6 name; /* an IPv4 address has its port at the same place */
} nodes[NODES];

static void open_node(struct node *node, const struct fi_info *hints)
{
	size_t length = sizeof(node->name);
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fi_info *info;

	CHECK(fi_getinfo(FI_VERSION(1, 9), node->host, "0", FI_SOURCE, hints, &info));
	CHECK(fi_fabric(info->fabric_attr, &fabric, NULL));
	CHECK(fi_domain(fabric, info, &domain, NULL));
	CHECK(fi_av_open(domain, &(struct fi_av_attr){ .type = FI_AV_TABLE }, &node->av, NULL));
	CHECK(fi_cq_open(domain, &(struct fi_cq_attr){ .format = FI_CQ_FORMAT_MSG }, &node->cq,
			 NULL));
	CHECK(fi_endpoint(domain, info, &node->ep, NULL));
	CHECK(fi_ep_bind(node->ep, &node->av->fid, 0));
	CHECK(fi_ep_bind(node->ep, &node->cq->fid, FI_TRANSMIT | FI_RECV));
	CHECK(fi_enable(node->ep));
	CHECK(fi_getname(&node->ep->fid, &node->name, &length));
	fi_freeinfo(info);
}

static void insert(const struct node *node, const struct node *peer, bool by_service)
{
	char port[8];
	fi_addr_t number;

	snprintf(port, sizeof(port), "%u", ntohs(peer->name.sin6_port));
	if (by_service)
		CHECK(fi_av_insertsvc(node->av, peer->host, port, &number, 0, NULL));
	else
		CHECK(fi_av_insert(node->av, &peer->name, 1, &number, 0, NULL));
}

static void progress(void)
{
	for (size_t i = 0; i < NODES; i++)
		fi_cq_readfrom(nodes[i].cq, NULL, 0, NULL);
}

static bool send_fails(const struct node *node, fi_addr_t peer)
{
	ssize_t result;

	while ((result = fi_inject(node->ep, "hello", 5, peer)) == -FI_EAGAIN)
		progress();
	return result;
}

static bool receive_fails(fi_addr_t spoke, bool is_directed)
{
	static char buffer[8];
	struct fi_cq_msg_entry entry;
	fi_addr_t source;
	ssize_t result;

	/* Without FI_DIRECTED_RECV the source is ignored, so any number will do. */
	if (fi_recv(nodes->ep, buffer, sizeof(buffer), NULL, is_directed ? spoke : 0, buffer))
		return true;
	send_fails(&nodes[1 + spoke], 0);
	while ((result = fi_cq_readfrom(nodes->cq, &entry, 1, &source)) == -FI_EAGAIN)
		progress();
	if (result < 0)
		CHECK(fi_cq_readerr(nodes->cq, &(struct fi_cq_err_entry){ 0 }, 0));
	return result < 0;
}

int main(int argc, char **argv)
{
	struct fi_info *hints = fi_allocinfo();

	arguments_init(argc, argv);
	hints->fabric_attr->prov_name = strdup(argument("provider", "tcp;ofi_rxm"));
	nodes[0].host = argument("hub", "127.0.0.1");
	nodes[1].host = argument("first", "127.0.0.2");
	nodes[2].host = argument("second", "127.0.0.3");
	const bool by_service = argument_number("service", 0);
	const bool is_directed = argument_number("directed", 0);
	arguments_done();

	hints->ep_attr->type = FI_EP_RDM;
	hints->caps = FI_MSG | FI_SOURCE | (is_directed ? FI_DIRECTED_RECV : 0);
	for (size_t i = 0; i < NODES; i++)
		open_node(&nodes[i], hints);
	fi_freeinfo(hints);
	for (size_t i = 1; i < NODES; i++) {
		insert(nodes, &nodes[i], by_service);
		insert(&nodes[i], nodes, false);
	}
	for (int i = 0; i < 3; i++)
		printf("%s%d", i ? ", " : "{\"sends\": [", send_fails(nodes, i > 0));
	for (int i = 0; i < 3; i++)
		printf("%s%d", i ? ", " : "], \"receives\": [", receive_fails(i > 0, is_directed));
	puts("]}");
	return 0;
}
