/*
 * Waits for a completion that never comes.
 *
 *   scene=trywait  sleeps on the queue's descriptor and then computes, three times for 100 ms each
 *   scene=exit     ends while another thread has been in fi_cq_sread for 400 ms
 */
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "fixture/fixture.h"

static struct fixture fixture;
static long blocker;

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

	__atomic_store_n(&blocker, syscall(SYS_gettid), __ATOMIC_RELAXED);
	fi_cq_sread(fixture.peers[0].cq, &entry, 1, NULL, -1);
	return unused;
}

/* On a busy host, a new thread may need longer than the whole wait to get there. */
static bool blocker_sleeps(void)
{
	char text[256] = "";
	FILE *file;

	snprintf(text, sizeof(text), "/proc/self/task/%ld/stat",
		 __atomic_load_n(&blocker, __ATOMIC_RELAXED));
	file = fopen(text, "r");
	if (!file)
		return false;
	const bool sleeps = fgets(text, sizeof(text), file) && strstr(text, ") S ");

	fclose(file);
	return sleeps;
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
	const uint64_t deadline = deadline_from_now();

	for (int looks = 0; looks < 40; looks = blocker_sleeps() ? looks + 1 : 0) {
		check_deadline(deadline, "the thread to sleep");
		poll(NULL, 0, 10);
	}
	return 0;
}
