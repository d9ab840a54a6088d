/*
 * Four threads send like messages from one endpoint at once, with tags= different tags. Prints a
 * line for each message, with the contexts of its send and of its receive.
 */
#include <inttypes.h>
#include <pthread.h>
#include <rdma/fi_tagged.h>
#include <sched.h>
#include <stdio.h>

#include "fixture/fixture.h"

#define THREAD_COUNT 4
#define EACH 100
#define COUNT (THREAD_COUNT * EACH)

static struct fixture fixture;
static const struct peer *const sender = &fixture.peers[0], *const receiver = &fixture.peers[1];
static uint64_t tags;

static uint64_t *slot(const struct peer *peer, uint64_t number)
{
	return (uint64_t *)peer->buffer + number;
}

static void *send_all(void *first)
{
	const uint64_t deadline = deadline_from_now();

	for (uint64_t number = (uintptr_t)first; number < COUNT; number += THREAD_COUNT) {
		ssize_t result;

		*slot(sender, number) = 1 + number;
		while ((result = fi_tsend(sender->ep, slot(sender, number), sizeof(uint64_t),
					  sender->descriptor, receiver->address, number % tags,
					  (void *)(uintptr_t)(1 + number))) == -FI_EAGAIN) {
			check_deadline(deadline, "a send");
			sched_yield();
		}
		CHECK(result);
	}
	return NULL;
}

/* One at a time, so that each completion has a time of its own. */
static void receive_all(void)
{
	const uint64_t deadline = deadline_from_now();
	struct fi_cq_tagged_entry entry;

	for (int sent = 0, received = 0; sent < COUNT || received < COUNT;) {
		sent += fi_cq_read(sender->cq, &entry, 1) == 1;
		received += fi_cq_read(receiver->cq, &entry, 1) == 1;
		check_deadline(deadline, "the completions");
	}
}

int main(int argc, char **argv)
{
	pthread_t threads[THREAD_COUNT];
	struct fixture_options options;

	arguments_init(argc, argv);
	options = fixture_options_from_arguments();
	options.threading = FI_THREAD_SAFE;
	options.order = FI_ORDER_SAS;
	tags = argument_number("tags", 1);
	arguments_done();
	fixture_open(&fixture, &options);
	for (uint64_t number = 0; number < COUNT; number++)
		CHECK(fi_trecv(receiver->ep, slot(receiver, number), sizeof(uint64_t),
			       receiver->descriptor, FI_ADDR_UNSPEC, number % tags, 0,
			       (void *)(uintptr_t)(1 + COUNT + number)));
	for (uintptr_t i = 0; i < THREAD_COUNT; i++)
		CHECK(-pthread_create(&threads[i], NULL, send_all, (void *)i));
	receive_all();
	for (int i = 0; i < THREAD_COUNT; i++)
		pthread_join(threads[i], NULL);
	for (uint64_t number = 0; number < COUNT; number++)
		printf("[%" PRIu64 ", %" PRIu64 "]\n", *slot(receiver, number), 1 + COUNT + number);
	fixture_close(&fixture);
	return 0;
}
