/*
 * Threads share one endpoint, queue and counter of an FI_THREAD_SAFE domain. Prints their calls
 * and the counter's value. A call that fails is noted and not repeated.
 *
 *   threads=, waves=   how many run at once, and how many times new ones take their place
 *   writes=, adds=     calls of fi_inject_write and of fi_cntr_add, by each
 *   stop=1             SIGSTOP once everything is open
 */
#include <inttypes.h>
#include <pthread.h>
#include <rdma/fi_rma.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>

#include "ledger/ledger.h"

#define THREAD_LIMIT 1024

struct worker {
	pthread_t thread;
	struct tally writes, adds, reads;
};

static struct fixture fixture;
static struct fid_cntr *counter;
static pthread_barrier_t barrier;
static uint64_t write_count, add_count;

static void write_once(struct worker *worker)
{
	const struct peer *target = &fixture.peers[1];
	const uint64_t deadline = deadline_from_now(), value = 1;
	struct fi_cq_tagged_entry entry;

	while (tally_add(&worker->writes,
			 fi_inject_write(fixture.peers[0].ep, &value, sizeof(value),
					 target->address, target->remote_address, target->key),
			 sizeof(value)) == -FI_EAGAIN) {
		check_deadline(deadline, "room for a write");
		for (size_t i = 0; i < PEER_COUNT; i++)
			tally_add(&worker->reads, fi_cq_read(fixture.peers[i].cq, &entry, 1), 0);
		sched_yield();
	}
}

/* The barriers make all threads of a wave overlap, however they are scheduled. */
static void *work(void *argument)
{
	struct worker *worker = argument;

	pthread_barrier_wait(&barrier);
	for (uint64_t i = 0; i < write_count; i++)
		write_once(worker);
	for (uint64_t i = 0; i < add_count; i++)
		tally_add(&worker->adds, fi_cntr_add(counter, 1), 0);
	pthread_barrier_wait(&barrier);
	return NULL;
}

static void add_tally(struct tally *sum, const struct tally *part)
{
	sum->ok += part->ok;
	sum->again += part->again;
	sum->errors += part->errors;
	sum->bytes += part->bytes;
}

static void print_totals(const struct worker *workers, uint64_t count)
{
	struct worker sum = { 0 };

	for (uint64_t i = 0; i < count; i++) {
		add_tally(&sum.writes, &workers[i].writes);
		add_tally(&sum.adds, &workers[i].adds);
		add_tally(&sum.reads, &workers[i].reads);
	}
	printf("{\"counter\": %" PRIu64 ", \"calls\": {", fi_cntr_read(counter));
	tally_print("fi_inject_write", &sum.writes);
	printf(", ");
	tally_print("fi_cntr_add", &sum.adds);
	printf(", ");
	tally_print("fi_cq_read", &sum.reads);
	printf("}}\n");
}

int main(int argc, char **argv)
{
	static struct worker workers[THREAD_LIMIT];
	struct fi_cntr_attr attr = { .events = FI_CNTR_EVENTS_COMP };
	struct fixture_options options;
	uint64_t count, waves, stops;

	arguments_init(argc, argv);
	options = fixture_options_from_arguments();
	options.threading = FI_THREAD_SAFE;
	count = argument_number("threads", 8);
	waves = argument_number("waves", 1);
	stops = argument_number("stop", 0);
	write_count = argument_number("writes", 0);
	add_count = argument_number("adds", 0);
	arguments_done();
	EXPECT(count <= THREAD_LIMIT);

	fixture_open(&fixture, &options);
	CHECK(fi_cntr_open(fixture.domain, &attr, &counter, NULL));
	pthread_barrier_init(&barrier, NULL, (unsigned int)count);
	if (stops)
		raise(SIGSTOP);
	while (waves--) {
		for (uint64_t i = 0; i < count; i++)
			EXPECT(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
		for (uint64_t i = 0; i < count; i++)
			pthread_join(workers[i].thread, NULL);
	}
	print_totals(workers, count);
	CHECK(fi_close(&counter->fid));
	fixture_close(&fixture);
	return 0;
}
