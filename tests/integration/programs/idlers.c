/*
 * Waits for a completion that never comes.
 *
 *   scene=trywait  sleeps on the queue's descriptor and then computes, three times for 100 ms each
 *   scene=exit     ends while another thread has been in fi_cq_sread for 400 ms
 */
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

#include "fixture/fixture.h"

static struct fixture fixture;

static void play_trywait(void)
{
	struct fid *fid = &fixture.peers[0].cq->fid;
	struct pollfd descriptor = { .events = POLLIN };

	CHECK(fi_control(fid, FI_GETWAIT, &descriptor.fd));
	for (int i = 0; i < 3; i++) {
		const clock_t end = clock() + CLOCKS_PER_SEC / 10;

		CHECK(RETRY(&fixture, fi_trywait(fixture.fabric, &fid, 1)));
		if (poll(&descriptor, 1, 100))
			die("the descriptor became readable");
		while (clock() < end)
			continue;
	}
}

static void *block(void *unused)
{
	struct fi_cq_tagged_entry entry;

	fi_cq_sread(fixture.peers[0].cq, &entry, 1, NULL, -1);
	return unused;
}

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	struct fixture_options options = fixture_options_from_arguments();
	const char *scene = argument("scene", "");
	arguments_done();
	pthread_t thread;

	options.provider = "tcp;ofi_rxm";
	options.wait_object = FI_WAIT_FD;
	fixture_open(&fixture, &options);
	if (!strcmp(scene, "trywait")) {
		play_trywait();
		fixture_close(&fixture);
		return 0;
	}
	CHECK(-pthread_create(&thread, NULL, block, NULL));
	return poll(NULL, 0, 400);
}
