#include "node.h"

#include <rdma/fi_cm.h>
#include <sched.h>
#include <string.h>

static const char *provider;

struct fi_info *node_hints(enum fi_ep_type type, uint64_t caps)
{
	struct fi_info *hints = fi_allocinfo();

	EXPECT(hints);
	hints->caps = caps;
	hints->ep_attr->type = type;
	hints->fabric_attr->prov_name = strdup(provider);
	hints->domain_attr->mr_mode = FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	if (type == FI_EP_RDM)
		hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
	if (strcmp(provider, "shm") != 0)
		hints->addr_format = FI_SOCKADDR_IN;
	return hints;
}

void node_open(struct node *node, struct fi_info *hints)
{
	struct fi_cq_attr cq_attr = { .format = FI_CQ_FORMAT_CONTEXT };
	struct fi_eq_attr eq_attr = { .size = 8, .flags = FI_WRITE, .wait_obj = FI_WAIT_UNSPEC };
	struct fi_av_attr av_attr = { .type = FI_AV_TABLE, .count = 8 };
	struct fi_info *offers, *offer;

	MUST(fi_getinfo, USUAL_API, NULL, NULL, 0, hints, &offers);
	for (offer = offers; offer && strcmp(offer->fabric_attr->prov_name, provider) != 0;)
		offer = offer->next;
	EXPECT(offer);
	node->info = fi_dupinfo(offer);
	av_attr.rx_ctx_bits = hints->caps & FI_NAMED_RX_CTX ? 1 : 0;
	fi_freeinfo(offers);
	fi_freeinfo(hints);

	MUST(fi_fabric, node->info->fabric_attr, &node->fabric, NULL);
	MUST(fi_eq_open, node->fabric, &eq_attr, &node->eq, NULL);
	MUST(fi_domain, node->fabric, node->info, &node->domain, NULL);
	MUST(fi_cq_open, node->domain, &cq_attr, &node->cq, NULL);
	if (node->info->ep_attr->type != FI_EP_MSG)
		MUST(fi_av_open, node->domain, &av_attr, &node->av, NULL);
}

static void node_close(struct node *node)
{
	struct fid **const fids[] = {
		(struct fid **)&node->ep, (struct fid **)&node->av,
		(struct fid **)&node->cq, (struct fid **)&node->domain,
		(struct fid **)&node->eq, (struct fid **)&node->fabric,
	};

	for (size_t i = 0; i < ARRAY_LENGTH(fids); i++)
		if (*fids[i])
			MUST(fi_close, *fids[i]);
	fi_freeinfo(node->info);
}

void node_enable(struct node *node, struct fid_ep *ep)
{
	if (node->av)
		MUST(fi_ep_bind, ep, &node->av->fid, 0);
	if (!node->av || (node->info->caps & FI_COLLECTIVE))
		MUST(fi_ep_bind, ep, &node->eq->fid, 0);
	MUST(fi_ep_bind, ep, &node->cq->fid, FI_TRANSMIT | FI_RECV);
	MUST(fi_enable, ep);
}

fi_addr_t node_insert(struct node *node, struct fid_ep *ep)
{
	char name[ADDRESS_BYTES];
	size_t length = sizeof(name);
	fi_addr_t address;

	MUST(fi_getname, &ep->fid, name, &length);
	EXPECT(MUST(fi_av_insert, node->av, name, 1, &address, 0, NULL) == 1);
	return address;
}

void node_open_endpoint(struct node *node)
{
	if (!node->ep)
		MUST(fi_endpoint, node->domain, node->info, &node->ep, NULL);
	node_enable(node, node->ep);
	node->self = node_insert(node, node->ep);
}

struct fid_mr *node_register(struct node *node)
{
	struct fid_mr *region;

	MUST_BYTES(sizeof(node->words), fi_mr_reg, node->domain, node->words, sizeof(node->words),
		   FI_REMOTE_READ | FI_REMOTE_WRITE, 0, 1, 0, &region, NULL);
	return region;
}

void node_progress(struct node *node, uint64_t deadline)
{
	struct fi_cq_entry entry;
	const ssize_t result = TRY(fi_cq_read, node->cq, &entry, 1);

	check_deadline(deadline, "the provider");
	if (result == -FI_EAGAIN)
		sched_yield();
	else
		node->completions += (uint64_t)check_result(result, "fi_cq_read");
}

void node_wait(struct node *node, uint64_t completions)
{
	const uint64_t deadline = deadline_from_now();

	while (node->completions < completions)
		node_progress(node, deadline);
	node->completions -= completions;
}

struct fi_info *node_event(struct node *node, uint32_t expected)
{
	const uint64_t deadline = deadline_from_now();
	union {
		struct fi_eq_entry plain;
		struct fi_eq_cm_entry connection;
	} entry = { 0 };
	uint32_t event;
	ssize_t result;

	while ((result = TRY(fi_eq_read, node->eq, &event, &entry, sizeof(entry), 0)) == -FI_EAGAIN)
		node_progress(node, deadline);
	check_result(result, "fi_eq_read");
	EXPECT(event == expected);
	return event == FI_CONNREQ ? entry.connection.info : NULL;
}

void node_exchange(struct node *node, struct fid_ep *from, struct fid_ep *to, fi_addr_t address,
		   uint64_t count)
{
	for (uint64_t i = 1; i <= count; i++) {
		const uint64_t sent[MESSAGE_BYTES / sizeof(uint64_t)] = { i };

		POST(node, MESSAGE_BYTES, fi_recv, to, node->words, MESSAGE_BYTES, NULL,
		     FI_ADDR_UNSPEC, NULL);
		POST(node, MESSAGE_BYTES, fi_send, from, sent, MESSAGE_BYTES, NULL, address, NULL);
		node_wait(node, 2);
		EXPECT(node->words[0] == i);
	}
}

int play_scene(int argc, char **argv, const struct scene *scenes, size_t count)
{
	static struct node node;
	const char *name;

	arguments_init(argc, argv);
	provider = argument("provider", "sockets");
	name = argument("scene", "");
	for (size_t i = 0; i < count; i++) {
		if (strcmp(scenes[i].name, name) == 0) {
			scenes[i].play(&node);
			arguments_done();
			node_close(&node);
			ledger_print();
			return 0;
		}
	}
	die("there is no scene '%s'", name);
}
