/*
 * Brings out one habit= of a real provider, beside the fixture and with its arguments. Prints what
 * came of it, and its own count of all calls but those that open and close the fixture.
 */
#include <dlfcn.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_collective.h>
#include <rdma/fi_tagged.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ledger.h"

#define MESSAGES 5

struct station {
	struct fid_ep *ep;
	struct fid_av *av;
	struct fid_cq *cq;
};

static struct fixture fixture;
static struct peer *const sender = &fixture.peers[0], *const receiver = &fixture.peers[1];

static void station_open(struct station *station, struct fid_domain *domain, struct fid *extra)
{
	MUST(fi_av_open, domain, &(struct fi_av_attr){ .type = FI_AV_TABLE, .count = PEER_COUNT },
	     &station->av, NULL);
	MUST(fi_cq_open, domain, &(struct fi_cq_attr){ .format = FI_CQ_FORMAT_TAGGED },
	     &station->cq, NULL);
	MUST(fi_endpoint, domain, fixture.info, &station->ep, NULL);
	MUST(fi_ep_bind, station->ep, &station->av->fid, 0);
	MUST(fi_ep_bind, station->ep, &station->cq->fid, FI_TRANSMIT | FI_RECV);
	if (extra)
		MUST(fi_ep_bind, station->ep, extra, 0);
	MUST(fi_enable, station->ep);
}

static void station_close(struct station *station)
{
	MUST(fi_close, &station->ep->fid);
	MUST(fi_close, &station->cq->fid);
	MUST(fi_close, &station->av->fid);
}

static void post_pair(struct fid_ep *from)
{
	MUST(fi_trecv, receiver->ep, receiver->buffer, 1, receiver->descriptor, FI_ADDR_UNSPEC, 0,
	     0, NULL);
	CHECK(RETRY(&fixture, NOTED(fi_tsend, from, sender->buffer, 1, sender->descriptor,
				    receiver->address, 0, NULL)));
}

static ssize_t exchange_from(struct fid_ep *from)
{
	const uint64_t total = receiver->completions + MESSAGES;

	for (size_t i = 0; i < MESSAGES; i++)
		post_pair(from);
	fixture_wait(&fixture, receiver, total);
	fixture_wait(&fixture, sender, total);
	return (ssize_t)receiver->completions;
}

static ssize_t exchange(void)
{
	return exchange_from(sender->ep);
}

static ssize_t alias(void)
{
	struct fid_ep *copy = NULL;

	MUST(fi_ep_alias, sender->ep, &copy, FI_TRANSMIT | FI_COMPLETION);
	exchange_from(copy);
	exchange();
	MUST(fi_close, &copy->fid);
	return exchange();
}

static ssize_t waiting(void)
{
	struct fid *queue = &receiver->cq->fid;
	struct fi_cq_tagged_entry entry;

	exchange();
	NOTED(fi_trywait, fixture.fabric, &queue, 1);
	NOTED(fi_cq_sread, receiver->cq, &entry, 1, NULL, 1);
	return NOTED(fi_cq_sreadfrom, receiver->cq, &entry, 1, &(fi_addr_t){ 0 }, NULL, 1);
}

static __attribute__((no_sanitize("thread"))) bool has_arrived(void)
{
	return *(volatile char *)receiver->buffer;
}

/* The last message arrives while the program makes no call: the provider's thread delivers it. */
static ssize_t unattended(void)
{
	const uint64_t deadline = deadline_from_now();

	exchange();
	*sender->buffer = 1;
	post_pair(sender->ep);
	while (!has_arrived()) {
		check_deadline(deadline, "the provider's thread");
		sched_yield();
	}
	fixture_wait(&fixture, receiver, MESSAGES + 1);
	return NOTED(fi_cntr_read, receiver->receive_counter);
}

static ssize_t shared_receive(void)
{
	struct station station;
	struct fid_ep *shared;

	MUST(fi_srx_context, fixture.domain, fixture.info->rx_attr, &shared, NULL);
	if (fixture.info->domain_attr->max_ep_srx_ctx)
		fixture.info->ep_attr->rx_ctx_cnt = FI_SHARED_CONTEXT;
	station_open(&station, fixture.domain, &shared->fid);
	if (strcmp(fixture.options.provider, "shm") == 0) /* or it crashes at the context's close */
		MUST(fi_ep_bind, shared, &station.cq->fid, FI_RECV);
	MUST(fi_trecv, shared, receiver->buffer, 1, receiver->descriptor, FI_ADDR_UNSPEC, 0, 0,
	     NULL);
	MUST(fi_close, &station.ep->fid);
	MUST(fi_close, &shared->fid);
	MUST(fi_close, &station.cq->fid);
	return MUST(fi_close, &station.av->fid);
}

/* libfabric goes by the last layer of the name, so a rule can exclude this fabric by the first. */
static ssize_t second_domain(void)
{
	struct fi_fabric_attr attr = *fixture.info->fabric_attr;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct station station;

	attr.prov_name = "second;tcp";
	MUST(fi_fabric, &attr, &fabric, NULL);
	MUST(fi_domain, fabric, fixture.info, &domain, NULL);
	station_open(&station, domain, NULL);
	exchange();
	station_close(&station);
	MUST(fi_close, &domain->fid);
	MUST(fi_close, &fabric->fid);
	return exchange();
}

static ssize_t fabric2(void)
{
	int (*open)(struct fi_info *, struct fid_fabric **, uint64_t, void *) =
		dlvsym(RTLD_DEFAULT, "fi_fabric2", "FABRIC_1.8");
	struct fid_fabric *fabric;
	struct fid_domain *domain;

	CHECK(tally_add(ledger_tally("fi_fabric2"), open(fixture.info, &fabric, 0, NULL), 0));
	MUST(fi_domain, fabric, fixture.info, &domain, NULL);
	MUST(fi_close, &domain->fid);
	return MUST(fi_close, &fabric->fid);
}

/* Waits for one event or completion for each station. */
static void await_all(const struct station *stations, struct fid_eq *eq)
{
	const uint64_t deadline = deadline_from_now();
	struct fi_cq_tagged_entry entry;
	struct fi_eq_entry event;

	for (size_t seen = 0, turn = 0; seen < PEER_COUNT; turn++) {
		check_deadline(deadline, "a collective");
		seen += NOTED(fi_cq_read, stations[turn % PEER_COUNT].cq, &entry, 1) > 0;
		seen += NOTED(fi_eq_read, eq, &(uint32_t){ 0 }, &event, sizeof(event), 0) > 0;
	}
}

static void introduce(const struct station *stations)
{
	for (size_t i = 0; i < PEER_COUNT; i++) {
		char name[256];

		MUST(fi_getname, &stations[i].ep->fid, name, &(size_t){ sizeof(name) });
		for (size_t j = 0; j < PEER_COUNT; j++)
			MUST(fi_av_insert, stations[j].av, name, 1, &(fi_addr_t){ 0 }, 0, NULL);
	}
}

static struct fid_mc *join(const struct station *station, struct fid_av_set **set)
{
	struct fi_av_set_attr attr = { .count = PEER_COUNT,
				       .end_addr = PEER_COUNT - 1,
				       .stride = 1 };
	struct fid_mc *group = NULL;
	fi_addr_t world = FI_ADDR_NOTAVAIL;

	MUST(fi_av_set, station->av, &attr, set, NULL);
	if (!*set)
		die("fi_av_set opened no set");
	MUST(fi_av_set_addr, *set, &world);
	CHECK(tally_add(ledger_tally("fi_join"),
			fi_join_collective(station->ep, world, *set, 0, &group, NULL), 0));
	return group;
}

static ssize_t collective(void)
{
	struct station stations[PEER_COUNT];
	struct fid_av_set *sets[PEER_COUNT] = { 0 };
	struct fid_mc *groups[PEER_COUNT];
	uint64_t terms[PEER_COUNT] = { 20, 22 }, sums[PEER_COUNT] = { 0 };
	struct fid_eq *eq;

	MUST(fi_eq_open, fixture.fabric, &(struct fi_eq_attr){ .wait_obj = FI_WAIT_UNSPEC }, &eq,
	     NULL);
	for (size_t i = 0; i < PEER_COUNT; i++)
		station_open(&stations[i], fixture.domain, &eq->fid);
	introduce(stations);
	for (size_t i = 0; i < PEER_COUNT; i++)
		groups[i] = join(&stations[i], &sets[i]);
	await_all(stations, eq);
	for (size_t i = 0; i < PEER_COUNT; i++)
		MUST(fi_allreduce, stations[i].ep, &terms[i], 1, NULL, &sums[i], NULL,
		     fi_mc_addr(groups[i]), FI_UINT64, FI_SUM, 0, &sums[i]);
	await_all(stations, eq);
	for (size_t i = 0; i < PEER_COUNT; i++) {
		MUST(fi_close, &groups[i]->fid);
		MUST(fi_close, &sets[i]->fid);
		station_close(&stations[i]);
	}
	MUST(fi_close, &eq->fid);
	return (ssize_t)sums[0];
}

#define HABIT(name)                      \
	{                                \
#name, (uintptr_t)(name) \
	}

int main(int argc, char **argv)
{
	const struct keyword habits[] = {
		HABIT(exchange),   HABIT(alias),	  HABIT(waiting),
		HABIT(unattended), HABIT(shared_receive), HABIT(second_domain),
		HABIT(fabric2),	   HABIT(collective),	  { NULL, 0 }
	};

	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	ssize_t (*const habit)(void) =
		(ssize_t(*)(void))argument_keywords("habit", habits, (uintptr_t)exchange);
	arguments_done();

	fixture_open(&fixture, &options);
	printf("{\"result\": %zd, ", habit());
	if (fixture.cq_reads.ok)
		*ledger_tally("fi_cq_read") = fixture.cq_reads;
	ledger_print();
	printf("}\n");
	fixture_close(&fixture);
	return 0;
}
