/*
 * Sends 10 messages, gets into trouble, and then sends one from each of threads= new threads, whose
 * counters need room in the result file. Prints how many arrived.
 *
 *   trouble=   any of: close (other files take the descriptors of files), setuid, descriptors (none
 *              is free), size (no file may grow)
 *   early=1    the trouble starts before the fabric is opened
 *   passes=1   the last two end after half of the threads
 *   end=kill   SIGKILL in place of exit
 */
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixture/fixture.h"

#define NOBODY 65534
#define HIGHEST_FD 1023

enum trouble {
	CLOSE = 1,
	SETUID = 2,
	DESCRIPTORS = 4,
	SIZE = 8,
};

static const struct keyword troubles[] = {
	{ "close", CLOSE }, { "setuid", SETUID }, { "descriptors", DESCRIPTORS },
	{ "size", SIZE },   { NULL, 0 },
};

static struct fixture fixture;
static struct rlimit usual_descriptors, usual_size;
static sem_t has_sent;

static void send_one(void)
{
	struct peer *from = &fixture.peers[0], *to = &fixture.peers[1];
	const uint64_t before = to->completions;

	CHECK(RETRY(&fixture,
		    fi_recv(to->ep, to->buffer, 8, to->descriptor, FI_ADDR_UNSPEC, NULL)));
	CHECK(RETRY(&fixture, fi_inject(from->ep, from->buffer, 8, to->address)));
	fixture_wait(&fixture, to, before + 1);
}

/* A thread that ended would leave its counters to the next. */
static void *send_and_stay(void *unused)
{
	(void)unused;
	send_one();
	sem_post(&has_sent);
	while (pause())
		continue;
	return NULL;
}

static void close_files(void)
{
	struct stat file;

	for (int fd = STDERR_FILENO + 1; fd <= HIGHEST_FD; fd++) {
		if (!fstat(fd, &file) && S_ISREG(file.st_mode) && file.st_size)
			CHECK(dup2(STDIN_FILENO, fd));
	}
}

static void begin(uint64_t trouble)
{
	if (trouble & CLOSE)
		close_files();
	if (trouble & SETUID)
		CHECK(setuid(NOBODY));
	/* poll() refuses more descriptors than the limit, so that must not be 0. */
	if (trouble & DESCRIPTORS) {
		CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 64, usual_descriptors.rlim_max }));
		while (dup(STDIN_FILENO) >= 0)
			continue;
	}
	if (trouble & SIZE)
		CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 4096, usual_size.rlim_max }));
}

static void recover(void)
{
	CHECK(setrlimit(RLIMIT_NOFILE, &usual_descriptors));
	CHECK(setrlimit(RLIMIT_FSIZE, &usual_size));
}

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	const uint64_t trouble = argument_keywords("trouble", troubles, 0);
	const uint64_t threads = argument_number("threads", 300);
	const bool early = argument_number("early", 0), passes = argument_number("passes", 0);
	const bool kills = !strcmp(argument("end", "exit"), "kill");
	pthread_t thread;

	arguments_done();
	CHECK(getrlimit(RLIMIT_NOFILE, &usual_descriptors));
	CHECK(getrlimit(RLIMIT_FSIZE, &usual_size));
	sem_init(&has_sent, 0, 0);
	begin(early ? trouble : 0);
	fixture_open(&fixture, &options);
	for (int i = 0; i < 10; i++)
		send_one();
	begin(early ? 0 : trouble);
	for (uint64_t i = 0; i < threads; i++) {
		if (passes && i == threads / 2)
			recover();
		CHECK(-pthread_create(&thread, NULL, send_and_stay, NULL));
		sem_wait(&has_sent);
	}
	/* These count in chunks that are older than the recovery. */
	for (int i = 0; passes && i < 10; i++)
		send_one();
	recover();
	printf("{\"received\": %" PRIu64 "}\n", fixture.peers[1].completions);
	fflush(stdout);
	return kills ? raise(SIGKILL) : 0;
}
