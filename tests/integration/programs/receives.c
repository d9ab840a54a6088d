/*
 * Receives in the way that scene= names, and prints how many completions came.
 *   spare    one tagged message, and an untagged receive that never gets one
 *   nudged   count= messages, read by fi_cq_sread() while the sender reads none from that queue
 *   readers  the same, with two threads in fi_cq_sread()
 */
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "fixture/calls.h"

#define MAX_READERS 2
#define IN_FLIGHT 8
#define WAIT_MS 20

static struct fixture fixture;
static struct peer *const sender = &fixture.peers[0], *const receiver = &fixture.peers[1];
static uint64_t count;
static _Atomic uint64_t received, context_sum, reordered;

static void nudge(uint64_t deadline)
{
	struct fi_cq_tagged_entry entry;

	check_deadline(deadline, "the receiver");
	fi_cq_read(sender->cq, &entry, 1);
	fi_cq_read(receiver->cq, NULL, 0);
}

static void post(const char *call, const struct peer *local, uintptr_t context)
{
	const struct request request = { local, receiver, 8, 0, (void *)context };
	const uint64_t deadline = deadline_from_now();
	ssize_t result;

	while ((result = call_named(call)->post(&request)) == -FI_EAGAIN)
		nudge(deadline);
	CHECK(result);
}

static void *read_all(void *unused)
{
	uintptr_t last = 0;

	while (received < count) {
		struct fi_cq_tagged_entry entry;

		if (fi_cq_sread(receiver->cq, &entry, 1, NULL, WAIT_MS) != 1)
			continue;
		reordered += (uintptr_t)entry.op_context <= last;
		last = (uintptr_t)entry.op_context;
		context_sum += last;
		received++;
	}
	return unused;
}

static void await_received(uint64_t wanted)
{
	const uint64_t deadline = deadline_from_now();

	while (received < wanted) {
		nudge(deadline);
		sched_yield();
	}
}

static void play_threads(size_t reader_count)
{
	pthread_t readers[MAX_READERS];

	for (size_t i = 0; i < reader_count; i++)
		CHECK(-pthread_create(&readers[i], NULL, read_all, NULL));
	for (uint64_t i = 1; i <= count; i++) {
		post("fi_trecv", receiver, i);
		post("fi_tsend", sender, i);
		await_received(i > IN_FLIGHT ? i - IN_FLIGHT : 0);
	}
	await_received(count);
	for (size_t i = 0; i < reader_count; i++)
		pthread_join(readers[i], NULL);
}

static void play_spare(void)
{
	post("fi_trecv", receiver, 1);
	post("fi_recv", receiver, 2);
	post("fi_tsend", sender, 3);
	fixture_wait(&fixture, receiver, 1);
	received = receiver->completions;
}

int main(int argc, char **argv)
{
	struct fixture_options options;
	const char *scene;

	arguments_init(argc, argv);
	options = fixture_options_from_arguments();
	scene = argument("scene", "");
	count = argument_number("count", 1);
	arguments_done();
	fixture_open(&fixture, &options);
	if (strcmp(scene, "spare") == 0)
		play_spare();
	else if (strcmp(scene, "nudged") == 0)
		play_threads(1);
	else if (strcmp(scene, "readers") == 0)
		play_threads(MAX_READERS);
	else
		die("there is no scene '%s'", scene);
	fixture_close(&fixture);
	printf("{\"received\": %" PRIu64 ", \"context_sum\": %" PRIu64 ", \"reordered\": %" PRIu64
	       "}\n",
	       (uint64_t)received, (uint64_t)context_sum, (uint64_t)reordered);
	return 0;
}
