/*
 * Two processes that call libfabric themselves, of which the parent waits in vain: scene=NAME.
 * The child ends with it. With seconds=N, a parent that retries or lingers gives up after that
 * time.
 */
#include <pthread.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_tagged.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "fixture/fixture.h"

#define LIFETIME_S 120

static struct fixture fixture;
static struct peer *const self = fixture.peers;
static struct fi_context2 contexts[3];
static fi_addr_t other;
static bool is_child;
static uint64_t give_up_ns;

static void meet(int wire)
{
	char name[NAME_BYTES] = "";
	size_t length = sizeof(name);

	CHECK(fi_getname(&self->ep->fid, name, &length));
	if (write(wire, name, sizeof(name)) != sizeof(name) ||
	    recv(wire, name, sizeof(name), MSG_WAITALL) != sizeof(name))
		die("the other process is gone");
	CHECK(fi_av_insert(self->av, name, 1, &other, 0, NULL));
}

static void *poll_for_ever(void *unused)
{
	for (;;)
		fixture_progress(&fixture);
	return unused;
}

static void receive_tag(fi_addr_t source, uint64_t tag, size_t bytes)
{
	CHECK(fi_trecv(self->ep, self->buffer, bytes, self->descriptor, source, tag, 0, contexts));
}

static void send_tag(uint64_t tag, size_t bytes)
{
	while (fi_tsend(self->ep, self->buffer, bytes, self->descriptor, other, tag,
			contexts + 1) == -FI_EAGAIN) {
		if (now_ns() > give_up_ns)
			exit(EXIT_FAILURE);
		fixture_progress(&fixture);
	}
}

/* A connection needs both ends to poll. */
static void first_send(void)
{
	if (is_child) {
		receive_tag(FI_ADDR_UNSPEC, 1, 8);
		pause();
	}
	send_tag(1, 8);
}

static void tags(void)
{
	if (is_child)
		send_tag(43, 8);
	else
		receive_tag(FI_ADDR_UNSPEC, 42, 8);
}

static void counter(void)
{
	if (is_child)
		pause();
	CHECK(fi_cntr_add(self->receive_counter, 2));
	fi_cntr_read(self->receive_counter);
	CHECK(fi_cntr_wait(self->receive_counter, 5, -1));
}

static void blocking_read(void)
{
	struct fi_cq_tagged_entry entry;

	if (is_child)
		pause();
	receive_tag(FI_ADDR_UNSPEC, 1, 8);
	for (;;)
		fi_cq_sread(self->cq, &entry, 1, NULL, -1);
}

static void both_receive(void)
{
	receive_tag(other, 1, 8);
}

static void linger(void)
{
	if (is_child)
		exit(EXIT_SUCCESS);
	both_receive();
	while (now_ns() < give_up_ns)
		fixture_progress(&fixture);
	exit(EXIT_SUCCESS);
}

/* A large send needs its receive to complete. */
static void polled_counter(void)
{
	static char large[1 << 20];

	if (is_child)
		return;
	while (fi_tsend(self->ep, large, sizeof(large), NULL, other, 1, contexts) == -FI_EAGAIN)
		fixture_progress(&fixture);
	while (now_ns() < give_up_ns) {
		fi_cntr_read(self->transmit_counter);
		fi_cq_read(self->cq, NULL, 0);
	}
	exit(EXIT_FAILURE);
}

static void child_dies_later(void)
{
	prctl(PR_SET_PDEATHSIG, 0);
	alarm(is_child ? 3 : 2);
	both_receive();
}

static void compute(uint64_t ns)
{
	for (const uint64_t end_ns = now_ns() + ns; now_ns() < end_ns;)
		;
}

static void compute_and_poll(void)
{
	both_receive();
	for (;;) {
		compute(1000000);
		fi_cq_read(self->cq, NULL, 0);
	}
}

static void child_computes_and_polls(void)
{
	if (is_child)
		compute_and_poll();
	both_receive();
}

/* What a host takes from a virtual machine may pass there for the thread's own time. */
static void hiccups(void)
{
	both_receive();
	while (is_child || now_ns() < give_up_ns) {
		compute(30000000);
		for (const uint64_t end_ns = now_ns() + 500000000; now_ns() < end_ns;)
			fi_cq_read(self->cq, NULL, 0);
	}
	raise(SIGKILL);
}

static void progress_thread(void)
{
	pthread_t thread;

	both_receive();
	if (pthread_create(&thread, NULL, poll_for_ever, NULL))
		die("no thread");
	pause();
}

/* The parent's receive is too short. */
static void truncation(void)
{
	if (is_child)
		send_tag(2, 16);
	else
		receive_tag(other, 2, 8);
	fixture_wait(&fixture, self, 1);
}

static void failure(void)
{
	truncation();
	both_receive();
}

static void old_failure(void)
{
	truncation();
	usleep(400000);
	both_receive();
}

/* Under a rule that holds back or drops what completes it. */
static void transfer(void)
{
	if (is_child)
		receive_tag(other, 1, 8);
	else
		send_tag(1, 8);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenes[] = {
		{ "first_send", first_send },
		{ "tags", tags },
		{ "counter", counter },
		{ "blocking_read", blocking_read },
		{ "both_receive", both_receive },
		{ "progress_thread", progress_thread },
		{ "failure", failure },
		{ "old_failure", old_failure },
		{ "transfer", transfer },
		{ "linger", linger },
		{ "compute_and_poll", compute_and_poll },
		{ "hiccups", hiccups },
		{ "polled_counter", polled_counter },
		{ "child_dies_later", child_dies_later },
		{ "child_computes_and_polls", child_computes_and_polls },
	};
	struct fixture_options options;
	const char *scene;
	uint64_t seconds;
	int wires[2];

	arguments_init(argc, argv);
	options = fixture_options_from_arguments();
	options.caps |= FI_TAGGED | FI_DIRECTED_RECV;
	scene = argument("scene", "");
	seconds = argument_number("seconds", LIFETIME_S);
	arguments_done();
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, wires))
		die("no socket pair");
	is_child = fork() == 0;
	if (is_child)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	alarm(LIFETIME_S);
	fixture_open(&fixture, &options);
	meet(wires[is_child]);
	give_up_ns = now_ns() + seconds * 1000000000;
	for (size_t i = 0; i < ARRAY_LENGTH(scenes); i++) {
		if (strcmp(scene, scenes[i].name) == 0) {
			scenes[i].run();
			poll_for_ever(NULL);
		}
	}
	die("there is no scene '%s'", scene);
}
