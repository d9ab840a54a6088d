/*
 * Prints the median time, in ns, of one step of a transfer on shm.
 *
 *   via=call         the step is the call to fi_tsend
 *   via=completion   it lasts from the return of fi_tsend until its completion has been read
 *   count=           how many transfers are timed
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixture/calls.h"

#define SIZE 8

static uint64_t time_transfer(struct fixture *fixture, bool via_call)
{
	struct peer *sender = &fixture->peers[0], *receiver = &fixture->peers[1];
	const struct request send = { .local = sender, .remote = receiver, .size = SIZE };
	const struct request receive = { .local = receiver, .remote = sender, .size = SIZE };
	const struct call *call = call_named("fi_tsend");
	struct fi_cq_tagged_entry entry;
	uint64_t start, posted, completed;
	ssize_t result;

	CHECK(call_named("fi_trecv")->post(&receive));
	while (start = now_ns(), (result = call->post(&send)) == -FI_EAGAIN)
		fixture_progress(fixture);
	posted = now_ns();
	CHECK(result);
	while ((result = fi_cq_read(sender->cq, &entry, 1)) == -FI_EAGAIN)
		continue;
	completed = now_ns();
	CHECK(result);
	fixture_wait(fixture, receiver, receiver->completions + 1);
	return via_call ? posted - start : completed - posted;
}

static int compare_times(const void *left, const void *right)
{
	const uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;

	return (first > second) - (first < second);
}

static uint64_t median(struct fixture *fixture, size_t count, bool via_call)
{
	uint64_t *times = calloc(count, sizeof(*times));
	uint64_t middle;

	if (!times)
		die("out of memory");
	for (size_t i = 0; i < count; i++)
		times[i] = time_transfer(fixture, via_call);
	qsort(times, count, sizeof(*times), compare_times);
	middle = times[count / 2];
	free(times);
	return middle;
}

int main(int argc, char **argv)
{
	struct fixture fixture;

	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	const bool via_call = strcmp(argument("via", "call"), "call") == 0;
	const size_t count = argument_number("count", 1001);
	arguments_done();

	fixture_open(&fixture, &options);
	printf("%" PRIu64 "\n", median(&fixture, count, via_call));
	fixture_close(&fixture);
	return 0;
}
