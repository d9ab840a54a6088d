/*
 * Opens and closes objects as scene= says, and prints the lifecycle hooks that this should run, as
 * lines of ["HOOK", OBJECT, OTHER].
 *
 *   plain      an endpoint with its queue; with early=1, it first tries to close that
 *   reuse      endpoints come and go in two domains, so that addresses repeat
 *   contexts   a scalable endpoint with its contexts, and a shared receive context
 *   alias      an endpoint and its alias; with early=1, it first tries to close the endpoint
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "fixture/fixture.h"

static bool closes_early;
static struct fi_info *info;
static struct fid_domain *domains[2];

static void expect(const char *hook, const void *object, const void *other)
{
	printf("[\"%s\", %" PRIuPTR ", %" PRIuPTR "]\n", hook, (uintptr_t)object, (uintptr_t)other);
}

static struct fid_ep *open_endpoint(struct fid_domain *domain)
{
	struct fid_ep *ep;

	CHECK(fi_endpoint(domain, info, &ep, NULL));
	expect("ep_create", ep, domain);
	expect("ep_info", ep, NULL);
	return ep;
}

static void close_endpoint(struct fid_ep *ep)
{
	expect("ep_close", ep, NULL);
	CHECK(fi_close(&ep->fid));
}

static void play_plain(void)
{
	struct fi_cq_attr attr = { .format = FI_CQ_FORMAT_TAGGED };
	struct fi_av_attr av_attr = { .type = FI_AV_TABLE };
	struct fid_ep *ep = open_endpoint(domains[1]);
	struct fid_av *av;
	struct fid_cq *cq;

	CHECK(fi_av_open(domains[1], &av_attr, &av, NULL));
	CHECK(fi_cq_open(domains[1], &attr, &cq, NULL));
	expect("cq_create", cq, domains[1]);
	if (!fi_ep_bind(ep, &cq->fid, FI_TRANSMIT | FI_REMOTE_WRITE))
		die("a bind with bad flags succeeded");
	CHECK(fi_ep_bind(ep, &cq->fid, FI_TRANSMIT | FI_RECV));
	expect("ep_bind", ep, cq);
	CHECK(fi_ep_bind(ep, &av->fid, 0));
	expect("ep_bind", ep, av);
	CHECK(fi_enable(ep));
	if (closes_early && fi_close(&cq->fid) != -FI_EBUSY)
		die("closing a bound queue was not refused");
	close_endpoint(ep);
	expect("cq_close", cq, NULL);
	CHECK(fi_close(&cq->fid));
	CHECK(fi_close(&av->fid));
}

static void play_reuse(void)
{
	for (size_t i = 0; i < 40; i++)
		close_endpoint(open_endpoint(domains[i % 2]));
}

static void play_contexts(void)
{
	struct fid_ep *scalable, *contexts[5];

	info->ep_attr->tx_ctx_cnt = info->ep_attr->rx_ctx_cnt = 2;
	CHECK(fi_scalable_ep(domains[1], info, &scalable, NULL));
	expect("ep_create", scalable, domains[1]);
	expect("ep_info", scalable, NULL);
	for (int i = 0; i < 4; i++) {
		CHECK(i < 2 ? fi_tx_context(scalable, i, NULL, &contexts[i], NULL)
			    : fi_rx_context(scalable, i - 2, NULL, &contexts[i], NULL));
		expect("ep_create", contexts[i], domains[1]);
	}
	CHECK(fi_srx_context(domains[0], info->rx_attr, &contexts[4], NULL));
	expect("ep_create", contexts[4], domains[0]);
	if (fi_close(&scalable->fid) != -FI_EBUSY)
		die("closing an endpoint with contexts was not refused");
	for (size_t i = 0; i < ARRAY_LENGTH(contexts); i++)
		close_endpoint(contexts[i]);
	close_endpoint(scalable);
}

static void play_alias(void)
{
	struct fid_ep *ep = open_endpoint(domains[1]), *alias = NULL;

	CHECK(fi_ep_alias(ep, &alias, FI_TRANSMIT));
	expect("ep_create", alias, domains[1]);
	if (closes_early && fi_close(&ep->fid) != -FI_EBUSY)
		die("closing an endpoint with an alias was not refused");
	close_endpoint(alias);
	close_endpoint(ep);
}

int main(int argc, char **argv)
{
	static void (*const scenes[])(void) = { play_plain, play_reuse, play_contexts, play_alias };
	static const struct keyword names[] = {
		{ "plain", 0 }, { "reuse", 1 }, { "contexts", 2 }, { "alias", 3 }, { NULL, 0 }
	};
	struct fid_fabric *fabric;

	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	const uint64_t scene = argument_keywords("scene", names, 0);
	closes_early = argument_number("early", 0);
	arguments_done();

	info = fixture_find(&options);
	CHECK(fi_fabric(info->fabric_attr, &fabric, NULL));
	for (size_t i = 0; i < ARRAY_LENGTH(domains); i++) {
		CHECK(fi_domain(fabric, info, &domains[i], NULL));
		expect("domain_info", domains[i], NULL);
	}
	scenes[scene]();
	for (size_t i = 0; i < ARRAY_LENGTH(domains); i++)
		CHECK(fi_close(&domains[i]->fid));
	CHECK(fi_close(&fabric->fid));
	fi_freeinfo(info);
	return 0;
}
