/*
 * A third endpoint learns of the two peers in the way that how= names, sends one message to the
 * first and two to the second, and prints their addresses.
 *   together    one fi_av_insert() with both
 *   unnumbered  the same, without asking for their fi_addr_t
 *   service     fi_av_insertsvc()
 *   event       as the first, into an AV that was opened with FI_EVENT
 * With count=, it inserts them in turn that often, and removes each after one message.
 */
#include <arpa/inet.h>
#include <rdma/fi_cm.h>
#include <stdio.h>
#include <string.h>

#include "fixture/calls.h"

static struct fixture fixture;
static struct peer third;
static _Alignas(8) char names[512];
static char spelled[PEER_COUNT][128];

static void open_third(bool has_events)
{
	/* FI_EVENT, which the headers of libfabric 2 deprecate. */
	struct fi_av_attr attr = { .type = FI_AV_TABLE, .flags = has_events ? 1 << 24 : 0 };
	struct fid_eq *eq;

	third = fixture.peers[0];
	CHECK(fi_av_open(fixture.domain, &attr, &third.av, NULL));
	if (has_events) {
		CHECK(fi_eq_open(fixture.fabric, &(struct fi_eq_attr){ .size = 8 }, &eq, NULL));
		CHECK(third.av->fid.ops->bind(&third.av->fid, &eq->fid, 0));
	}
	CHECK(fi_endpoint(fixture.domain, fixture.info, &third.ep, NULL));
	CHECK(fi_ep_bind(third.ep, &third.av->fid, 0));
	CHECK(fi_ep_bind(third.ep, &third.cq->fid, FI_TRANSMIT | FI_RECV));
	CHECK(fi_enable(third.ep));
}

static void gather_names(void)
{
	char *name = names;

	for (size_t i = 0; i < PEER_COUNT; i++) {
		size_t length = sizeof(names) / PEER_COUNT;

		CHECK(fi_getname(&fixture.peers[i].ep->fid, name, &length));
		if (fixture.info->addr_format == FI_ADDR_STR)
			snprintf(spelled[i], sizeof(spelled[i]), "%s", strstr(name, "://") + 3);
		else
			snprintf(spelled[i], sizeof(spelled[i]), "%s:%u",
				 inet_ntoa(((struct sockaddr_in *)name)->sin_addr),
				 ntohs(((struct sockaddr_in *)name)->sin_port));
		name += length;
	}
}

static void insert(const char *how)
{
	fi_addr_t numbers[PEER_COUNT];

	if (strcmp(how, "service") != 0) {
		CHECK(fi_av_insert(third.av, names, PEER_COUNT,
				   strcmp(how, "unnumbered") == 0 ? NULL : numbers, 0, NULL));
		return;
	}
	for (size_t i = 0; i < PEER_COUNT; i++)
		CHECK(fi_av_insertsvc(third.av, "127.0.0.1", strchr(spelled[i], ':') + 1,
				      &numbers[i], 0, NULL));
}

static void come_and_go(uint64_t count)
{
	for (uint64_t i = 0; i < count; i++) {
		fi_addr_t number;

		CHECK(fi_av_insert(third.av, (struct sockaddr_in *)names + i % PEER_COUNT, 1,
				   &number, 0, NULL));
		CHECK(RETRY(&fixture, fi_inject(third.ep, "", 1, number)));
		CHECK(fi_av_remove(third.av, &number, 1, 0));
	}
}

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	const char *how = argument("how", "together");
	const uint64_t count = argument_number("count", 0);
	arguments_done();

	fixture_open(&fixture, &options);
	open_third(strcmp(how, "event") == 0);
	gather_names();
	if (count)
		come_and_go(count);
	else
		insert(how);
	for (size_t i = 0; !count && i < 3; i++) {
		const struct request request = { &third, &fixture.peers[i > 0], 8, 0, NULL };

		CHECK(RETRY(&fixture, call_named("fi_tinject")->post(&request)));
	}
	printf("[\"%s\", \"%s\"]\n", spelled[0], spelled[1]);
	return 0;
}
