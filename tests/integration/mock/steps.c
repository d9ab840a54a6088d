/*
 * Opens one object of each kind on the mock provider, then takes the steps that its arguments name.
 * Prints what each returned, and its own count of calls.
 */
#include <stdio.h>
#include <string.h>

#include "scene.h"

static struct fid_ep *other;
static struct fid_cq *peer_cq;
static struct fi_cq_entry entries[8];

/* Whether the next endpoint lies where the last one and its table did. */
static ssize_t reopen(void)
{
	const uintptr_t before = (uintptr_t)scene.ep;

	MUST(fi_close, &scene.ep->fid);
	MUST(fi_endpoint, scene.domain, scene.info, &scene.ep, NULL);
	return before == (uintptr_t)scene.ep;
}

/* Whether the region is the same fid as the last. */
static ssize_t register_again(void)
{
	const struct fid_mr *before = scene.region;

	MUST(fi_mr_reg, scene.domain, NULL, 0, 0, 0, 0, 0, &scene.region, NULL);
	return before == scene.region;
}

static ssize_t call_future_slot(const void *table)
{
	int (*const *slots)(void) = table;

	return *(const size_t *)table > MOCK_FUTURE_WORD * sizeof(void *)
		       ? slots[MOCK_FUTURE_WORD]()
		       : -FI_ENOSYS;
}

/* The program plays a provider that opens objects in its peer. Whether they stay untouched. */
static ssize_t open_peers(void)
{
	MUST(fi_endpoint2, scene.domain, scene.info, &other, FI_PEER, NULL);
	MUST(fi_cq_open, scene.domain, &(struct fi_cq_attr){ .flags = FI_PEER }, &peer_cq, NULL);
	CHECK(fi_send(other, NULL, 0, NULL, 0, NULL));
	CHECK(fi_cq_read(peer_cq, entries, 1));
	return mock_is_untouched(&other->fid) && mock_is_untouched(&peer_cq->fid);
}

static ssize_t count_nulls(void)
{
	const struct fid_ep *ep = scene.ep;

	return !ep->msg->sendv + !ep->msg->injectdata + !ep->fid.ops->ops_open + !ep->rma +
	       !ep->collective;
}

#define SEND(ep) NOTED(fi_send, ep, NULL, 0, NULL, 0, NULL)
#define RECV(ep) NOTED(fi_recv, ep, NULL, 0, NULL, 0, NULL)
#define BIND(object) NOTED(fi_ep_bind, scene.ep, &(object)->fid, 0)
#define CLOSE(object) NOTED(fi_close, &(object)->fid)

/* clang-format off */
#define STEPS(STEP) \
	STEP(send, SEND(scene.ep)) \
	STEP(recv, RECV(scene.ep)) \
	STEP(last_slot, NOTED(fi_injectdata, scene.ep, NULL, 0, 0, 0)) \
	STEP(read, NOTED(fi_cq_read, scene.cq, entries, ARRAY_LENGTH(entries))) \
	STEP(add, NOTED(fi_cntr_add, scene.counter, 1)) \
	STEP(bind, BIND(scene.cq)) \
	STEP(bind_counter, BIND(scene.counter)) \
	STEP(bind_srx, BIND(scene.srx)) \
	STEP(bind_stx, BIND(scene.stx)) \
	STEP(enable, NOTED(fi_enable, scene.ep)) \
	STEP(connect, NOTED(fi_connect, scene.ep, NULL, NULL, 0)) \
	STEP(accept, NOTED(fi_accept, scene.ep, NULL, 0)) \
	STEP(setopt, NOTED(fi_setopt, &scene.ep->fid, 0, 0, NULL, 0)) \
	STEP(set_flags, NOTED(fi_control, &scene.ep->fid, FI_SETOPSFLAG, &(uint64_t){ FI_TRANSMIT })) \
	STEP(close, CLOSE(scene.ep)) \
	STEP(close_cq, CLOSE(scene.cq)) \
	STEP(close_pep, CLOSE(scene.pep)) \
	STEP(close_stx, CLOSE(scene.stx)) \
	STEP(close_region, CLOSE(scene.region)) \
	STEP(recv_srx, RECV(scene.srx)) \
	STEP(listen, NOTED(fi_listen, scene.pep)) \
	STEP(cancel_stx, NOTED(fi_cancel, &scene.stx->fid, NULL)) \
	STEP(alias, NOTED(fi_ep_alias, scene.ep, &other, FI_TRANSMIT)) \
	STEP(endpoint2, NOTED(fi_endpoint2, scene.domain, scene.info, &other, FI_AFFINITY, NULL)) \
	STEP(tx_context, NOTED(fi_tx_context, scene.sep, 0, NULL, &other, NULL)) \
	STEP(rx_context, NOTED(fi_rx_context, scene.sep, 0, NULL, &other, NULL)) \
	STEP(send_sep, SEND(scene.sep)) \
	STEP(send_other, SEND(other)) \
	STEP(recv_other, RECV(other)) \
	STEP(close_other, CLOSE(other)) \
	STEP(reopen, reopen()) \
	STEP(register_again, register_again()) \
	STEP(bind_region, NOTED(fi_mr_bind, scene.region, &scene.counter->fid, 0)) \
	STEP(size, (ssize_t)scene.ep->msg->size) \
	STEP(future_msg, call_future_slot(scene.ep->msg)) \
	STEP(future_fid, call_future_slot(scene.ep->fid.ops)) \
	STEP(future_domain, call_future_slot(scene.domain->ops)) \
	STEP(nulls, count_nulls()) \
	STEP(open_peers, open_peers())

#define DEFINE(name, expression) static ssize_t step_##name(void) { return expression; }
#define LIST(name, expression) { #name, step_##name },
/* clang-format on */

STEPS(DEFINE)

static const struct {
	const char *name;
	ssize_t (*take)(void);
} steps[] = { STEPS(LIST) };

static ssize_t take(const char *name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(steps); i++)
		if (strcmp(steps[i].name, name) == 0)
			return steps[i].take();
	die("unknown step '%s'", name);
}

int main(int argc, char **argv)
{
	scene_open();
	printf("{\"results\": [");
	for (int i = 1; i < argc; i++)
		printf("%s%zd", i > 1 ? ", " : "", take(argv[i]));
	printf("], ");
	ledger_print();
	printf("}\n");
	return 0;
}
