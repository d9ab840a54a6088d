/*
 * Sends message N (from 1) with tag N and N * 10 bytes, and reads the receiver's completions with
 * room for all at once. Prints the receives' contexts, and what each of those reads returned.
 *
 *   room=    the size of each receive buffer: a longer message fails with FI_ETRUNC
 *   polls=   reads of the empty queue at the end
 */
#include <rdma/fi_tagged.h>
#include <stdio.h>

#include "fixture/fixture.h"

#define MESSAGES 5

static struct fixture fixture;
static struct fi_context2 receives[MESSAGES], sends[MESSAGES];

/* Reading no entries makes progress, and leaves the completions to pile up. */
static void make_progress(void)
{
	struct fi_cq_tagged_entry entry;

	for (size_t i = 0; i < PEER_COUNT; i++)
		fi_cq_read(fixture.peers[i].cq, &entry, 0);
}

static void post_all(size_t room)
{
	const struct peer *from = &fixture.peers[0], *to = &fixture.peers[1];
	const uint64_t deadline = deadline_from_now();

	for (size_t i = 0; i < MESSAGES; i++) {
		ssize_t result;

		CHECK(fi_trecv(to->ep, to->buffer, room, to->descriptor, FI_ADDR_UNSPEC, i + 1, 0,
			       &receives[i]));
		while ((result = fi_tsend(from->ep, from->buffer, (i + 1) * 10, from->descriptor,
					  to->address, i + 1, &sends[i])) == -FI_EAGAIN) {
			check_deadline(deadline, "room for a send");
			make_progress();
		}
		CHECK(result);
		printf("%s\"%p\"", i ? ", " : "", (void *)&receives[i]);
	}
	make_progress();
}

static void read_all(struct fid_cq *cq)
{
	const uint64_t deadline = deadline_from_now();

	for (ssize_t done = 0; done < MESSAGES;) {
		struct fi_cq_tagged_entry entries[MESSAGES];
		const ssize_t result = fi_cq_read(cq, entries, MESSAGES);

		check_deadline(deadline, "the completions");
		if (result == -FI_EAGAIN) {
			make_progress();
			continue;
		}
		printf("%s%zd", done ? ", " : "", result);
		done += CHECK(result == -FI_EAVAIL
				      ? fi_cq_readerr(cq, &(struct fi_cq_err_entry){ 0 }, 0)
				      : result);
	}
}

int main(int argc, char **argv)
{
	struct fi_cq_tagged_entry entry;

	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	const uint64_t room = argument_number("room", 100);
	const uint64_t polls = argument_number("polls", 0);
	arguments_done();

	fixture_open(&fixture, &options);
	printf("{\"contexts\": [");
	post_all(room);
	printf("], \"reads\": [");
	read_all(fixture.peers[1].cq);
	printf("]}\n");
	for (uint64_t i = 0; i < polls; i++)
		if (fi_cq_read(fixture.peers[1].cq, &entry, 1) != -FI_EAGAIN)
			die("the queue is not empty");
	fixture_close(&fixture);
	return 0;
}
