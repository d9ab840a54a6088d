/*
 * The steps that open and close things. Software providers demand little and allow much, so `open`
 * edits the provider's offer to be that of a stricter one, as a program may.
 */
#include <rdma/fi_cm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "misuse.h"

/* The headers of libfabric 2 deprecate these. */
#define LOCAL_MR_MODE (1ULL << 55)
#define BASIC_MR_MODE 1
#define THREAD_FID 2
#define THREAD_ENDPOINT 5

/* Those of libfabric 1.17 lack these. */
#define AUTH_KEY_FLAG (1ULL << 57)
#define TAGGED_DIRECTED_RECV_CAP (1ULL << 45)
#define TAGGED_MULTI_RECV_CAP (1ULL << 46)

#define TARGET_KEY 1000

/* clang-format off */
const struct keyword bits[] = {
	{ "msg", FI_MSG }, { "tagged", FI_TAGGED }, { "rma", FI_RMA }, { "atomic", FI_ATOMIC },
	{ "send", FI_SEND }, { "recv", FI_RECV }, { "read", FI_READ }, { "write", FI_WRITE },
	{ "remote_read", FI_REMOTE_READ }, { "remote_write", FI_REMOTE_WRITE },
	{ "multi_recv", FI_MULTI_RECV }, { "directed_recv", FI_DIRECTED_RECV },
	{ "fence", FI_FENCE }, { "hmem", FI_HMEM }, { "multicast", FI_MULTICAST },
	{ "inject", FI_INJECT }, { "completion", FI_COMPLETION }, { "more", FI_MORE },
	{ "peek", FI_PEEK }, { "claim", FI_CLAIM }, { "discard", FI_DISCARD },
	{ "data", FI_REMOTE_CQ_DATA }, { "selective", FI_SELECTIVE_COMPLETION },
	{ "context", FI_CONTEXT }, { "context2", FI_CONTEXT2 }, { "prefix", FI_MSG_PREFIX },
	{ "local_mr", LOCAL_MR_MODE }, { "auth_key", AUTH_KEY_FLAG },
	{ "tagged_directed_recv", TAGGED_DIRECTED_RECV_CAP },
	{ "tagged_multi_recv", TAGGED_MULTI_RECV_CAP }, { "trigger", FI_TRIGGER }, { NULL, 0 },
};
static const struct keyword mr_modes[] = {
	{ "local", FI_MR_LOCAL }, { "hmem", FI_MR_HMEM }, { "allocated", FI_MR_ALLOCATED },
	{ "basic", BASIC_MR_MODE }, { NULL, 0 },
};
static const struct keyword threading_models[] = {
	{ "safe", FI_THREAD_SAFE }, { "domain", FI_THREAD_DOMAIN }, { "fid", THREAD_FID },
	{ "completion", FI_THREAD_COMPLETION }, { "endpoint", THREAD_ENDPOINT }, { NULL, 0 },
};
static const struct keyword versions[] = {
	{ "1.21", FI_VERSION(1, 21) }, { "1.22", FI_VERSION(1, 22) }, { "2.0", FI_VERSION(2, 0) },
	{ NULL, 0 },
};
/* clang-format on */

static struct node nodes[NODE_LIMIT];
static size_t node_count;
static struct fid_mr *regions[REGION_LIMIT];
static void *descriptors[REGION_LIMIT]; /* these outlast their regions */

static size_t index_argument(const char *name, size_t limit)
{
	const uint64_t index = argument_number(name, 0);

	if (index >= limit)
		die("%s is too large", name);
	return index;
}

struct node *node_argument(void)
{
	return &nodes[index_argument("node", NODE_LIMIT)];
}

void *descriptor_named(const char *name)
{
	return argument(name, NULL) ? descriptors[index_argument(name, REGION_LIMIT)] : NULL;
}

uint64_t target_key(void)
{
	static struct fid_mr *target;

	if (!target)
		CHECK(fi_mr_reg(nodes->domain, memory + MEMORY_BYTES / 2, MEMORY_BYTES / 2,
				FI_REMOTE_READ | FI_REMOTE_WRITE, 0, TARGET_KEY, 0, &target, NULL));
	return fi_mr_key(target);
}

/* offers= and mr_offers= are the modes of the hints. It notes those that the provider wants. */
static struct fi_info *find_offer(void)
{
	struct fi_info *hints = fi_allocinfo(), *info;

	if (!hints)
		die("out of memory");
	hints->caps = argument_keywords("caps", bits, FI_MSG | FI_TAGGED | FI_RMA | FI_ATOMIC);
	hints->mode = argument_keywords("offers", bits, 0);
	hints->ep_attr->type = FI_EP_RDM;
	hints->fabric_attr->prov_name = strdup(argument("provider", "sockets"));
	hints->domain_attr->mr_mode = (int)argument_keywords("mr_offers", mr_modes, 0);
	hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
	CHECK(fi_getinfo(USUAL_API, NULL, NULL, 0, hints, &info));
	if (hints->mode || hints->domain_attr->mr_mode)
		printf("{\"context\": %d, \"context2\": %d, \"local\": %d}, ",
		       !!(info->mode & FI_CONTEXT), !!(info->mode & FI_CONTEXT2),
		       !!(info->domain_attr->mr_mode & FI_MR_LOCAL));
	if (argument("caps", NULL)) {
		info->caps = hints->caps;
		info->tx_attr->caps &= hints->caps;
		info->rx_attr->caps &= hints->caps;
	}
	fi_freeinfo(hints);
	return info;
}

#define EDIT(attr, member) ((attr)->member = argument_number(#member, (attr)->member))

static void edit_offer(struct fi_info *info)
{
	struct fi_domain_attr *domain = info->domain_attr;

	info->fabric_attr->api_version = (uint32_t)argument_keywords("api", versions, USUAL_API);
	info->caps |= argument_keywords("more_caps", bits, 0);
	info->mode |= argument_keywords("mode", bits, 0);
	info->tx_attr->mode |= argument_keywords("tx_mode", bits, 0);
	info->tx_attr->op_flags = argument_keywords("op_flags", bits, 0);
	info->rx_attr->op_flags = info->tx_attr->op_flags & FI_COMPLETION;
	info->rx_attr->iov_limit = argument_number("rx_iov_limit", info->rx_attr->iov_limit);
	domain->mr_mode |= (int)argument_keywords("mr_mode", mr_modes, 0);
	domain->threading = argument_keywords("threading", threading_models, FI_THREAD_SAFE);
	domain->resource_mgmt = argument_number("managed", 1) ? FI_RM_ENABLED : FI_RM_DISABLED;
	EDIT(domain, cq_data_size);
	EDIT(domain, mr_iov_limit);
	EDIT(info->tx_attr, inject_size);
	EDIT(info->tx_attr, iov_limit);
	EDIT(info->tx_attr, rma_iov_limit);
	EDIT(info->ep_attr, max_msg_size);
	EDIT(info->ep_attr, msg_prefix_size);
}

static void insert_name(struct node *node, struct node *named, fi_addr_t *address)
{
	char name[NAME_BYTES];
	size_t length = sizeof(name);

	CHECK(fi_getname(&named->ep->fid, name, &length));
	CHECK(fi_av_insert(node->av, name, 1, address, 0, NULL));
}

static void enable(struct node *node)
{
	fi_addr_t address;

	CHECK(fi_enable(node->ep));
	insert_name(node, node, &address);
}

/* A further node may share= the first one's `domain`, or its `cq` too. */
void open_node(void)
{
	static struct fid_fabric *fabric;
	static struct fi_info *info;
	const char *share = argument("share", "");
	const enum fi_wait_obj wait = argument_number("waits", 1) ? FI_WAIT_UNSPEC : FI_WAIT_NONE;
	struct fi_cq_attr cq_attr = { .format = FI_CQ_FORMAT_TAGGED,
				      .wait_obj = wait,
				      .size = argument_number("cq_size", 0) };
	struct fi_av_attr av_attr = { .type = FI_AV_TABLE,
				      .count = 16,
				      .rx_ctx_bits = (int)argument_number("rx_ctx_bits", 0) };
	struct fi_cntr_attr counter_attr = { .wait_obj = wait };
	struct node *node = &nodes[node_count];

	if (node_count++ == NODE_LIMIT)
		die("too many nodes");
	if (!info) {
		info = find_offer();
		edit_offer(info);
		CHECK(fi_fabric(info->fabric_attr, &fabric, NULL));
	}
	*node = (struct node){ .domain = nodes->domain, .cq = nodes->cq };
	if (!*share)
		CHECK(fi_domain(fabric, info, &node->domain, NULL));
	if (strcmp(share, "cq") != 0)
		CHECK(fi_cq_open(node->domain, &cq_attr, &node->cq, NULL));
	CHECK(fi_av_open(node->domain, &av_attr, &node->av, NULL));
	CHECK(fi_endpoint(node->domain, info, &node->ep, NULL));
	CHECK(fi_ep_bind(node->ep, &node->av->fid, 0));
	CHECK(fi_ep_bind(node->ep, &node->cq->fid,
			 FI_TRANSMIT | FI_RECV | argument_keywords("bind", bits, 0)));
	if (argument_number("counter", 0)) {
		CHECK(fi_cntr_open(node->domain, &counter_attr, &node->counter, NULL));
		CHECK(fi_ep_bind(node->ep, &node->counter->fid, FI_SEND | FI_RECV));
	}
	if (argument_number("enable", 1))
		enable(node);
}

/* In place of `open`: the first node is one end of a connection. */
void open_connected(void)
{
	static struct fixture fixture;
	struct fixture_options options = fixture_options_from_arguments();

	options.endpoint_type = FI_EP_MSG;
	fixture_open(&fixture, &options);
	nodes[node_count++] = (struct node){ .domain = fixture.domain,
					     .cq = fixture.peers->cq,
					     .ep = fixture.peers->ep };
}

void enable_node(void)
{
	enable(node_argument());
}

void close_endpoint(void)
{
	CHECK(fi_close(&node_argument()->ep->fid));
}

void close_queue(void)
{
	CHECK(fi_close(&node_argument()->cq->fid));
}

/* Inserts a node into the first one's AV. With ask=0 it does not ask for the fi_addr_t. */
void insert_peer(void)
{
	fi_addr_t address;

	insert_name(nodes, node_argument(), argument_number("ask", 1) ? &address : NULL);
}

void remove_peer(void)
{
	fi_addr_t address = argument_number("peer", 0);

	CHECK(fi_av_remove(nodes->av, &address, 1, 0));
}

/* mr= covers size= bytes from at=, and as many from also=. */
void register_region(void)
{
	static uint64_t last_key = TARGET_KEY;
	const size_t index = index_argument("mr", REGION_LIMIT);
	const size_t size = argument_number("size", 4096);
	const struct iovec ranges[] = { { memory + argument_number("at", 0), size },
					{ memory + argument_number("also", 0), size } };
	const struct fi_mr_attr attr = {
		.mr_iov = ranges,
		.iov_count = argument("also", NULL) ? 2 : 1,
		.access = argument_keywords("access", bits, FI_SEND | FI_RECV | FI_READ | FI_WRITE),
		.requested_key = argument_number("key", ++last_key),
		.iface = argument_number("device", 0) ? FI_HMEM_CUDA : FI_HMEM_SYSTEM,
	};
	struct fid_domain *domain = node_argument()->domain;

	if (attr.iface != FI_HMEM_SYSTEM)
		CHECK(fi_mr_regattr(domain, &attr, 0, &regions[index]));
	else if (attr.iov_count > 1)
		CHECK(fi_mr_regv(domain, ranges, attr.iov_count, attr.access, 0, attr.requested_key,
				 0, &regions[index], NULL));
	else
		CHECK(fi_mr_reg(domain, ranges->iov_base, size, attr.access, 0, attr.requested_key,
				0, &regions[index], NULL));
	descriptors[index] = fi_mr_desc(regions[index]);
}

void close_region(void)
{
	CHECK(fi_close(&regions[index_argument("mr", REGION_LIMIT)]->fid));
}
