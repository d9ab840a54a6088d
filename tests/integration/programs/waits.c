/*
 * Takes the steps= in order on peer 0, and is then killed with whatever is outstanding.
 *
 *   receive  posts count= receives that no message fits
 *   cancel   cancels those, and reads their completions
 *   probe    peeks count= times in vain
 *   inject   sends 8 bytes to peer 1
 *   read     reads 8 bytes from peer 1
 *   idle     polls now and then for 100 ms
 *   block    waits in a blocking read until SIGALRM ends the process
 *   close    closes the endpoint
 *   domain   posts one receive in a second domain
 *   fork     leaves the remaining steps to a child
 */
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture/fixture.h"

#define AWAITED_TAG 42
#define SENT_SIZE 8
#define ROOM 777
#define MAX_COUNT 70000

static struct fixture fixture;
static const struct peer *const self = &fixture.peers[0], *const other = &fixture.peers[1];
static struct fi_context2 contexts[MAX_COUNT], spare_context;
static uint64_t count;

static void receive_on(const struct peer *peer, void *context)
{
	CHECK(fi_trecv(peer->ep, peer->buffer, ROOM, peer->descriptor, FI_ADDR_UNSPEC, AWAITED_TAG,
		       0, context));
}

static void step_receive(void)
{
	for (uint64_t i = 0; i < count; i++)
		receive_on(self, &contexts[i]);
}

static void step_cancel(void)
{
	for (uint64_t i = 0; i < count; i++) {
		CHECK(fi_cancel(&self->ep->fid, &contexts[i]));
		fixture_wait(&fixture, self, i + 1);
	}
}

static void step_probe(void)
{
	const struct fi_msg_tagged message = { .addr = FI_ADDR_UNSPEC,
					       .tag = AWAITED_TAG,
					       .context = &spare_context };

	for (uint64_t i = 0; i < count; i++) {
		const uint64_t errors = self->error_completions;
		const uint64_t deadline = deadline_from_now();

		CHECK(fi_trecvmsg(self->ep, &message, FI_PEEK | FI_COMPLETION));
		while (self->error_completions == errors) {
			check_deadline(deadline, "the answer to a peek");
			fixture_progress(&fixture);
		}
	}
}

static void step_inject(void)
{
	CHECK(RETRY(&fixture, fi_tinject(self->ep, self->buffer, SENT_SIZE, other->address, 0)));
}

static void step_read(void)
{
	CHECK(RETRY(&fixture, fi_read(self->ep, self->buffer, SENT_SIZE, self->descriptor,
				      other->address, other->remote_address, other->key, NULL)));
}

static void step_idle(void)
{
	for (int i = 0; i < 10; i++) {
		usleep(10000);
		fixture_progress(&fixture);
	}
}

static void step_block(void)
{
	struct fi_cq_tagged_entry entry;

	ualarm(100000, 0);
	die("the read returned %zd", fi_cq_sread(self->cq, &entry, 1, NULL, -1));
}

static void step_close(void)
{
	CHECK(fi_close(&self->ep->fid));
}

static void step_domain(void)
{
	static struct fixture second;

	fixture_open(&second, &fixture.options);
	receive_on(&second.peers[0], &spare_context);
}

static void step_fork(void)
{
	const pid_t child = (pid_t)CHECK(fork());
	int status;

	if (!child)
		return;
	if (waitpid(child, &status, 0) != child || !WIFSIGNALED(status) ||
	    WTERMSIG(status) != SIGKILL)
		die("the child did not reach its end");
	raise(SIGKILL);
}

/* clang-format off */
static const struct {
	const char *name;
	void (*take)(void);
} steps[] = {
	{ "receive", step_receive }, { "cancel", step_cancel }, { "probe", step_probe },
	{ "inject", step_inject }, { "read", step_read }, { "idle", step_idle },
	{ "block", step_block }, { "close", step_close }, { "domain", step_domain },
	{ "fork", step_fork },
};
/* clang-format on */

static void take_step(const char *name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(steps); i++) {
		if (strcmp(steps[i].name, name) == 0) {
			steps[i].take();
			return;
		}
	}
	die("unknown step '%s'", name);
}

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	const struct list names = argument_list("steps", "receive");
	count = argument_number("count", 1);
	arguments_done();

	if (count > MAX_COUNT)
		die("count= is at most %d", MAX_COUNT);
	fixture_open(&fixture, &options);
	for (size_t i = 0; i < names.count; i++)
		take_step(names.items[i]);
	return raise(SIGKILL);
}
