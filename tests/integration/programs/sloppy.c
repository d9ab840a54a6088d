/* Offers FI_CONTEXT and FI_MR_LOCAL, and then sends without a descriptor, which works on TCP. */
#include <rdma/fi_tagged.h>

#include "fixture/fixture.h"

static struct fixture fixture;
static struct fi_context contexts[PEER_COUNT];

static __attribute__((noinline)) void send_header(const struct peer *from, const struct peer *to)
{
	const uint64_t header = 1;

	CHECK(RETRY(&fixture,
		    fi_tsend(from->ep, &header, sizeof(header), NULL, to->address, 0, contexts)));
	fixture_wait(&fixture, from, 1);
}

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	struct fixture_options options = fixture_options_from_arguments();
	const struct peer *receiver = &fixture.peers[1];

	arguments_done();
	options.mode = FI_CONTEXT;
	fixture_open(&fixture, &options);
	CHECK(fi_trecv(receiver->ep, receiver->buffer, sizeof(uint64_t), receiver->descriptor,
		       FI_ADDR_UNSPEC, 0, 0, &contexts[1]));
	send_header(&fixture.peers[0], receiver);
	fixture_wait(&fixture, receiver, 1);
	fixture_close(&fixture);
	return 0;
}
