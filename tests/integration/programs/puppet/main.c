/*
 * Makes libfabric calls as a test asks for them, so that one process serves many cases. It reads
 * lines of `COMMAND NAME=VALUE ...` from the pipe commands=, and answers each with a line of JSON
 * on the pipe replies=. rig/puppet.py is the other end.
 */
#include <inttypes.h>
#include <rdma/fi_cm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "puppet.h"

enum {
	SIBLING = PEER_COUNT,
	SHARED_RECEIVES
};

struct fixture fixture;
static struct peer sibling, shared_receives;

struct peer *peer_argument(const char *name, uint64_t fallback)
{
	const uint64_t index = argument_number(name, fallback);

	if (index < PEER_COUNT)
		return &fixture.peers[index];
	return index == SIBLING ? &sibling : &shared_receives;
}

void nudge(void)
{
	struct fi_cq_tagged_entry unused;

	for (size_t i = 0; i < PEER_COUNT; i++)
		fi_cq_read(fixture.peers[i].cq, &unused, 0);
}

static void command_open(void)
{
	const struct fixture_options options = fixture_options_from_arguments();

	fixture_open(&fixture, &options);
	printf("0");
}

static void introduce(const struct peer *peer, struct fid_av *av, fi_addr_t *address)
{
	char name[256];
	size_t length = sizeof(name);

	CHECK(fi_getname(&peer->ep->fid, name, &length));
	CHECK(fi_av_insert(av, name, 1, address, 0, NULL));
}

/* Peer 2, which shares the queue of peer 0. With shared_receives=1, peer 3 takes its receives. */
static void command_sibling(void)
{
	struct fi_info *info = fi_dupinfo(fixture.info);
	struct fi_av_attr av_attr = { .type = FI_AV_TABLE };
	fi_addr_t address;

	sibling = fixture.peers[0];
	if (argument_number("shared_receives", 0)) {
		shared_receives = sibling;
		info->ep_attr->rx_ctx_cnt = FI_SHARED_CONTEXT;
		CHECK(fi_srx_context(fixture.domain, info->rx_attr, &shared_receives.ep, NULL));
	}
	CHECK(fi_av_open(fixture.domain, &av_attr, &sibling.av, NULL));
	CHECK(fi_endpoint(fixture.domain, info, &sibling.ep, NULL));
	CHECK(fi_ep_bind(sibling.ep, &sibling.av->fid, 0));
	if (shared_receives.ep)
		CHECK(fi_ep_bind(sibling.ep, &shared_receives.ep->fid, 0));
	CHECK(fi_ep_bind(sibling.ep, &sibling.cq->fid, FI_TRANSMIT | FI_RECV));
	CHECK(fi_enable(sibling.ep));
	for (size_t i = 0; i < PEER_COUNT; i++)
		introduce(&fixture.peers[i], sibling.av, &address);
	introduce(&sibling, fixture.peers[1].av, &sibling.address);
	fi_freeinfo(info);
	printf("0");
}

static void command_close_sibling(void)
{
	if (sibling.ep) {
		CHECK(fi_close(&sibling.ep->fid));
		CHECK(fi_close(&sibling.av->fid));
	}
	if (shared_receives.ep)
		CHECK(fi_close(&shared_receives.ep->fid));
	sibling.ep = shared_receives.ep = NULL;
	printf("0");
}

static void command_close(void)
{
	command_close_sibling();
	fixture_close(&fixture);
}

/* Needs endpoint=msg. Asks a new listener for a connection, which it rejects. Prints what came. */
static void command_reject(void)
{
	char name[NAME_BYTES];
	size_t length = sizeof(name);
	union {
		char room[NAME_BYTES];
		struct fi_eq_cm_entry entry;
	} request;
	struct fi_eq_err_entry error = { 0 };
	struct fid_pep *listener;
	struct fid_ep *client;
	uint32_t event;

	CHECK(fi_passive_ep(fixture.fabric, fixture.info, &listener, NULL));
	CHECK(fi_pep_bind(listener, &fixture.eq->fid, 0));
	CHECK(fi_listen(listener));
	CHECK(fi_getname(&listener->fid, name, &length));
	CHECK(fi_endpoint(fixture.domain, fixture.info, &client, NULL));
	CHECK(fi_ep_bind(client, &fixture.eq->fid, 0));
	CHECK(fi_ep_bind(client, &fixture.peers[0].cq->fid, FI_TRANSMIT | FI_RECV));
	CHECK(fi_enable(client));
	CHECK(fi_connect(client, name, NULL, 0));
	CHECK(RETRY(&fixture, fi_eq_read(fixture.eq, &event, &request, sizeof(request), 0)));
	CHECK(fi_reject(listener, request.entry.info->handle, NULL, 0));
	fi_freeinfo(request.entry.info);
	if (RETRY(&fixture, fi_eq_read(fixture.eq, &event, &request, sizeof(request), 0)) !=
	    -FI_EAVAIL)
		die("the connection was not refused");
	CHECK(fi_eq_readerr(fixture.eq, &error, 0));
	printf("{\"listener\": \"%p\", \"client\": \"%p\", \"prov_errno\": %d}", (void *)listener,
	       (void *)client, error.prov_errno);
	CHECK(fi_close(&client->fid));
	CHECK(fi_close(&listener->fid));
}

static void command_cancel(void)
{
	printf("%zd", (ssize_t)fi_cancel(&peer_argument("peer", 0)->ep->fid,
					 (void *)argument_number("context", 0)));
}

static void command_signal(void)
{
	printf("%d", fi_cq_signal(peer_argument("peer", 0)->cq));
}

/* Prints the first byte of a peer's buffer, and replaces it with value=. */
static void command_byte(void)
{
	unsigned char *byte = (unsigned char *)peer_argument("peer", 0)->buffer;

	printf("%d", *byte);
	*byte = (unsigned char)argument_number("value", *byte);
}

static void command_register(void)
{
	static uint64_t key = PEER_COUNT;
	struct fid_mr *region;
	const int result =
		fi_mr_reg(fixture.domain, fixture.peers[0].buffer, argument_number("size", 1),
			  FI_SEND, 0, ++key, 0, &region, NULL);

	if (!result)
		CHECK(fi_close(&region->fid));
	printf("%d", result);
}

/* Registers the buffer of peer 0 anew. With device=1, it is said to be a GPU's. */
static void command_reregister(void)
{
	struct peer *peer = &fixture.peers[0];
	const struct iovec vector = { peer->buffer, fixture.options.buffer_size };
	const struct fi_mr_attr attr = {
		.mr_iov = &vector,
		.iov_count = 1,
		.access = FI_SEND | FI_RECV | FI_READ | FI_WRITE,
		.iface = argument_number("device", 0) ? FI_HMEM_CUDA : FI_HMEM_SYSTEM,
	};

	CHECK(fi_close(&peer->region->fid));
	CHECK(fi_mr_regattr(fixture.domain, &attr, 0, &peer->region));
	peer->descriptor = fi_mr_desc(peer->region);
	printf("0");
}

static void command_remove(void)
{
	printf("%d", fi_av_remove(fixture.peers[0].av, &fixture.peers[1].address, 1, 0));
}

/* Prints the status of a child that only exits. */
static void command_fork(void)
{
	const pid_t child = fork();
	int status = -1;

	if (!child)
		exit(0);
	waitpid(child, &status, 0);
	printf("%d", status);
}

static size_t last_size;

static void send_last(void)
{
	CHECK(RETRY(&fixture, fi_inject(fixture.peers[0].ep, fixture.peers[0].buffer, last_size,
					fixture.peers[1].address)));
}

static void command_at_exit(void)
{
	last_size = argument_number("size", 0);
	printf("%d", atexit(send_last));
}

static void command_exit(void)
{
	printf("0\n");
	exit(0);
}

struct fid_cntr *counter_argument(void)
{
	return argument_number("peer", 0) ? fixture.peers[1].receive_counter
					  : fixture.peers[0].transmit_counter;
}

static void command_counter(void)
{
	struct fid_cntr *counter = counter_argument();
	uint64_t successes;

	fi_cntr_read(fixture.peers[0].transmit_counter);
	fi_cntr_read(fixture.peers[1].receive_counter);
	successes = fi_cntr_read(counter);
	printf("[%" PRIu64 ", %" PRIu64 "]", successes, fi_cntr_readerr(counter));
}

/* Makes progress for 10 ms, without a look at a queue or at a receive counter. */
static void command_progress(void)
{
	const uint64_t deadline = now_ns() + 10 * NS_PER_MS;

	while (now_ns() < deadline)
		for (size_t i = 0; i < PEER_COUNT; i++)
			fi_cntr_read(fixture.peers[i].transmit_counter);
	printf("0");
}

static void command_counter_clear(void)
{
	printf("%d", fi_cntr_set(counter_argument(), 0));
}

static void command_counter_clear_errors(void)
{
	printf("%d", fi_cntr_seterr(counter_argument(), 0));
}

static void command_counter_wait(void)
{
	printf("%d", fi_cntr_wait(counter_argument(), argument_number("threshold", 1),
				  (int)argument_number("timeout", 0)));
}

/* clang-format off */
static const struct {
	const char *name;
	void (*run)(void);
} commands[] = {
	{ "open", command_open }, { "sibling", command_sibling }, { "close", command_close },
	{ "post", command_post }, { "cancel", command_cancel }, { "byte", command_byte },
	{ "register", command_register }, { "collect", command_collect }, { "read", command_read },
	{ "readerr", command_readerr }, { "block", command_block }, { "join", command_join },
	{ "signal", command_signal }, { "trywait", command_trywait }, { "poll", command_poll },
	{ "counter", command_counter }, { "counter_wait", command_counter_wait },
	{ "counter_clear", command_counter_clear }, { "progress", command_progress },
	{ "counter_clear_errors", command_counter_clear_errors },
	{ "close_sibling", command_close_sibling }, { "reject", command_reject },
	{ "reregister", command_reregister }, { "remove", command_remove },
	{ "fork", command_fork }, { "exit", command_exit }, { "at_exit", command_at_exit },
};
/* clang-format on */

static void obey(char *line)
{
	static char *words[LIST_LIMIT];
	int count = 0;

	while (line && count < LIST_LIMIT)
		words[count++] = strsep(&line, " ");
	arguments_init(count, words);
	for (size_t i = 0; i < ARRAY_LENGTH(commands); i++) {
		if (strcmp(commands[i].name, words[0]) == 0) {
			commands[i].run();
			arguments_done();
			return;
		}
	}
	die("unknown command '%s'", words[0]);
}

int main(int argc, char **argv)
{
	char line[1024];

	arguments_init(argc, argv);
	if (!freopen(argument("commands", ""), "r", stdin) ||
	    !freopen(argument("replies", ""), "w", stdout))
		die("cannot open the pipes");
	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		obey(line);
		printf("\n");
		fflush(stdout);
	}
	return 0;
}
