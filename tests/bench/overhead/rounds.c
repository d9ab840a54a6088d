/*
 * Repeats fi_trecv, fi_tinject and fi_cq_read on one shm endpoint, and prints the median time of a
 * round in nanoseconds and the resident memory in KiB. callgrind counts measured_rounds(), or
 * measured_close(), which closes that endpoint.
 *
 *   rounds=, batches=   rounds in a batch, and timed batches after one to warm up
 *   threads=            each has a fabric of its own
 *   outstanding=        receives left posted on a second endpoint
 *   standing=           receives left posted on the round's own endpoint
 *   null_contexts=1     those, and the round's receive, have no context
 *   completes=1         fi_tsend in place of fi_tinject, and a second fi_cq_read
 *   clock=1             reads the processor's counter before and after each call
 *   endpoints=          further endpoints that are merely open
 */
#include <pthread.h>
#include <rdma/fi_tagged.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arch.h"
#include "fixture/fixture.h"

#define MAX_THREADS 8
#define MAX_BATCHES 1000
#define MAX_ENDPOINTS 1000

struct worker {
	pthread_t thread;
	struct fixture fixture;
	double ns[MAX_BATCHES];
};

static uint64_t rounds, batches, standing;
static bool has_contexts, reads_clock, completes;
static pthread_barrier_t start;

static inline __attribute__((always_inline)) void run(const struct peer *peer, bool is_clocked)
{
	void *const context = has_contexts ? peer->buffer : NULL;
	struct fi_cq_tagged_entry entry;
	uint64_t message = 0;
	ssize_t failed = 0;

#define CALL(call)                    \
	do {                          \
		if (is_clocked)       \
			arch_ticks(); \
		failed |= (call);     \
		if (is_clocked)       \
			arch_ticks(); \
	} while (0)

	for (uint64_t count = rounds; count; count--) {
		CALL(fi_trecv(peer->ep, peer->buffer, sizeof(message), peer->descriptor,
			      FI_ADDR_UNSPEC, 1, 0, context));
		CALL(fi_tinject(peer->ep, &message, sizeof(message), peer->address, 1));
		CALL(fi_cq_read(peer->cq, &entry, 1) - 1);
	}
	if (failed)
		die("a round failed");
}

static void run_with_completions(const struct peer *peer)
{
	struct fi_cq_tagged_entry entry;
	uint64_t message = 0;
	ssize_t failed = 0;

	for (uint64_t count = rounds; count; count--) {
		failed |= fi_trecv(peer->ep, peer->buffer, sizeof(message), peer->descriptor,
				   FI_ADDR_UNSPEC, 1, 0, peer->buffer);
		failed |= fi_tsend(peer->ep, &message, sizeof(message), NULL, peer->address, 1,
				   &message);
		failed |= fi_cq_read(peer->cq, &entry, 1) - 1;
		failed |= fi_cq_read(peer->cq, &entry, 1) - 1;
	}
	if (failed)
		die("a round failed");
}

void measured_rounds(const struct peer *peer);
__attribute__((noinline)) void measured_rounds(const struct peer *peer)
{
	if (completes)
		run_with_completions(peer);
	else if (reads_clock)
		run(peer, true);
	else
		run(peer, false);
}

void measured_close(const struct peer *peer);
__attribute__((noinline)) void measured_close(const struct peer *peer)
{
	CHECK(fi_close(&peer->ep->fid));
}

/* With a tag that nobody sends. */
static void leave_posted(const struct peer *peer, uint64_t count)
{
	for (uint64_t i = 1; i <= count; i++)
		CHECK(fi_trecv(peer->ep, peer->buffer, 8, peer->descriptor, FI_ADDR_UNSPEC, 2, 0,
			       has_contexts ? peer->buffer + 8 * i : NULL));
}

static void warm_up(struct fixture *fixture)
{
	struct peer *peer = &fixture->peers[0];

	CHECK(fi_trecv(peer->ep, peer->buffer, 8, peer->descriptor, FI_ADDR_UNSPEC, 1, 0, NULL));
	CHECK(RETRY(fixture, fi_tinject(peer->ep, peer->buffer + 8, 8, peer->address, 1)));
	fixture_wait(fixture, peer, 1);
	leave_posted(peer, standing);
	if (completes)
		run_with_completions(peer);
	else
		run(peer, false);
}

static void *work(void *argument)
{
	struct worker *worker = argument;

	warm_up(&worker->fixture);
	pthread_barrier_wait(&start);
	for (uint64_t i = 0; i < batches; i++) {
		const uint64_t began = now_ns();

		measured_rounds(&worker->fixture.peers[0]);
		worker->ns[i] = (double)(now_ns() - began) / (double)rounds;
	}
	return NULL;
}

static int compare_times(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* Counted page by page: the figures in /proc/self/status lag behind. */
static long resident_kib(void)
{
	FILE *file = fopen("/proc/self/smaps_rollup", "re");
	char line[256];
	long kib = 0;

	while (file && fgets(line, sizeof(line), file)) {
		if (!strncmp(line, "Rss:", 4))
			kib = strtol(line + 4, NULL, 10);
	}
	if (file)
		fclose(file);
	return kib;
}

int main(int argc, char **argv)
{
	static struct worker workers[MAX_THREADS];
	static struct fid_ep *idle[MAX_ENDPOINTS];
	struct fixture *first = &workers[0].fixture;

	arguments_init(argc, argv);
	struct fixture_options options = fixture_options_from_arguments();
	const uint64_t threads = argument_number("threads", 1);
	const uint64_t outstanding = argument_number("outstanding", 0);
	const uint64_t endpoints = argument_number("endpoints", 0);

	rounds = argument_number("rounds", 10000);
	batches = argument_number("batches", 1);
	standing = argument_number("standing", 0);
	has_contexts = !argument_number("null_contexts", 0);
	reads_clock = argument_number("clock", 0);
	completes = argument_number("completes", 0);
	options.mode = FI_CONTEXT; /* for `validate demand=yes` */
	arguments_done();
	if (threads > MAX_THREADS || batches > MAX_BATCHES || endpoints > MAX_ENDPOINTS)
		die("too many");
	for (uint64_t i = 0; i < threads; i++)
		fixture_open(&workers[i].fixture, &options);
	for (uint64_t i = 0; i < endpoints; i++)
		CHECK(fi_endpoint(first->domain, first->info, &idle[i], NULL));
	leave_posted(&first->peers[1], outstanding);

	pthread_barrier_init(&start, NULL, threads);
	for (uint64_t i = 1; i < threads; i++)
		pthread_create(&workers[i].thread, NULL, work, &workers[i]);
	work(&workers[0]);
	for (uint64_t i = 1; i < threads; i++)
		pthread_join(workers[i].thread, NULL);
	qsort(workers[0].ns, batches, sizeof(double), compare_times);
	printf("%.2f %ld\n", workers[0].ns[batches / 2], resident_kib());

	measured_close(&first->peers[0]);
	/* fixture_close() expects one. */
	CHECK(fi_endpoint(first->domain, first->info, &first->peers[0].ep, NULL));
	for (uint64_t i = 0; i < endpoints; i++)
		CHECK(fi_close(&idle[i]->fid));
	for (uint64_t i = 0; i < threads; i++)
		fixture_close(&workers[i].fixture);
	return 0;
}
