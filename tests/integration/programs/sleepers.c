/*
 * Threads that wait on peer 0's CQ and do not come back in the usual way, as scene= says. Then
 * count= sends follow, and it prints how many of them completed.
 *   cancel  a thread in fi_cq_sread() is cancelled
 *   relay   of two threads there, the one that has fetched a held completion is cancelled
 *   alarm   a signal handler interrupts fi_cq_sread(), which must return
 *   jump    a signal handler leaves fi_cq_sread() by siglongjmp()
 *   stall   the same, from a send that a rule stalls
 *   idle    eight threads sleep for a second; it also prints how often they were woken
 *   fork    another thread posts and reads all the time, while children fork off and post
 * One send goes first, so that a rule may have fired by then.
 */
#include <inttypes.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture/calls.h"

#define IDLERS 8
#define FORKS 300
#define STALLED_SIZE 24

static struct fixture fixture;
static struct peer *const self = &fixture.peers[0], *const other = &fixture.peers[1];
static sigjmp_buf escape;
static _Atomic uint64_t wakeups;
static atomic_bool is_over;

static ssize_t post(const char *call, const struct peer *local, size_t size)
{
	return call_named(call)->post(&(struct request){ local, other, size, 0, NULL });
}

/* Not inlined and with a large frame, so that its calls are deeper than the abandoned one. */
static __attribute__((noinline)) void exchange(void)
{
	volatile char depth[16384];
	const uint64_t sent = self->completions, received = other->completions;

	depth[0] = 0;
	CHECK(RETRY(&fixture, post("fi_trecv", other, 8)));
	CHECK(RETRY(&fixture, post("fi_tsend", self, 8 + depth[0])));
	fixture_wait(&fixture, self, sent + 1);
	fixture_wait(&fixture, other, received + 1);
}

static void *sleep_for_ever(void *unused)
{
	struct fi_cq_tagged_entry entry;

	for (;;)
		fi_cq_sread(self->cq, &entry, 1, NULL, -1);
	return unused;
}

static void play_cancel(void)
{
	pthread_t thread;

	CHECK(-pthread_create(&thread, NULL, sleep_for_ever, NULL));
	usleep(200000);
	CHECK(-pthread_cancel(thread));
	CHECK(-pthread_join(thread, NULL));
}

static void *await_one(void *unused)
{
	struct fi_cq_tagged_entry entry;

	while (fi_cq_sread(self->cq, &entry, 1, NULL, -1) != 1)
		continue;
	__atomic_fetch_add(&self->completions, 1, __ATOMIC_RELAXED);
	return unused;
}

/* Nothing says which of the two fetches, so each is the cancelled one in some rounds. */
static void play_relay(void)
{
	for (size_t round = 0; round < 4; round++) {
		const uint64_t sent = self->completions;
		struct timespec deadline;
		pthread_t threads[2];

		for (size_t i = 0; i < 2; i++)
			CHECK(-pthread_create(&threads[i], NULL, await_one, NULL));
		usleep(50000);
		CHECK(post("fi_tsend", self, STALLED_SIZE));
		usleep(50000);
		CHECK(-pthread_cancel(threads[round % 2]));
		CHECK(-pthread_join(threads[round % 2], NULL));
		/* The machine may have been slower than the hold. */
		if (__atomic_load_n(&self->completions, __ATOMIC_RELAXED) != sent)
			CHECK(-pthread_cancel(threads[1 - round % 2]));
		clock_gettime(CLOCK_REALTIME, &deadline);
		deadline.tv_sec += 20;
		CHECK(-pthread_timedjoin_np(threads[1 - round % 2], NULL, &deadline));
	}
}

static void ignore(int number)
{
	(void)number;
}

static void play_alarm(void)
{
	struct fi_cq_tagged_entry entry;

	signal(SIGALRM, ignore);
	ualarm(100000, 100000);
	if (fi_cq_sread(self->cq, &entry, 1, NULL, -1) >= 0)
		die("the wait got something");
	ualarm(0, 0);
}

static void jump(int number)
{
	siglongjmp(escape, number);
}

static void play_jump(bool stalls)
{
	signal(SIGALRM, jump);
	if (sigsetjmp(escape, 1))
		return;
	ualarm(300000, 0);
	if (stalls)
		die("the send returned %zd", post("fi_tsend", self, STALLED_SIZE));
	sleep_for_ever(NULL);
}

static void *idle(void *unused)
{
	struct fi_cq_tagged_entry entry;
	struct rusage usage;

	if (fi_cq_sread(self->cq, &entry, 1, NULL, 1000) != -FI_EAGAIN)
		die("an idle thread got something");
	getrusage(RUSAGE_THREAD, &usage);
	wakeups += (uint64_t)usage.ru_nvcsw;
	return unused;
}

static void play_idle(void)
{
	pthread_t threads[IDLERS];

	for (size_t i = 0; i < IDLERS; i++)
		CHECK(-pthread_create(&threads[i], NULL, idle, NULL));
	for (size_t i = 0; i < IDLERS; i++)
		CHECK(-pthread_join(threads[i], NULL));
}

/* For a rule that drops every send, so that no child depends on the provider's own locks. */
static void *keep_posting(void *unused)
{
	struct fi_cq_tagged_entry entry;

	while (!is_over) {
		post("fi_tsend", other, STALLED_SIZE);
		fi_cq_read(other->cq, &entry, 1);
	}
	return unused;
}

static void play_fork(void)
{
	pthread_t thread;
	int status;

	CHECK(-pthread_create(&thread, NULL, keep_posting, NULL));
	for (int i = 0; i < FORKS; i++) {
		const pid_t child = (pid_t)CHECK(fork());

		if (!child) {
			alarm(10);
			_exit(post("fi_tsend", self, STALLED_SIZE) != 0);
		}
		if (waitpid(child, &status, 0) != child || status)
			die("child %d ended with status %#x", i, status);
	}
	is_over = true;
	CHECK(-pthread_join(thread, NULL));
}

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	const struct fixture_options options = fixture_options_from_arguments();
	const char *scene = argument("scene", "");
	const uint64_t count = argument_number("count", 10);
	arguments_done();

	fixture_open(&fixture, &options);
	exchange();
	if (strcmp(scene, "cancel") == 0)
		play_cancel();
	else if (strcmp(scene, "jump") == 0 || strcmp(scene, "stall") == 0)
		play_jump(strcmp(scene, "stall") == 0);
	else if (strcmp(scene, "relay") == 0)
		play_relay();
	else if (strcmp(scene, "alarm") == 0)
		play_alarm();
	else if (strcmp(scene, "idle") == 0)
		play_idle();
	else if (strcmp(scene, "fork") == 0)
		play_fork();
	else
		die("there is no scene '%s'", scene);
	for (uint64_t i = 0; i < count; i++)
		exchange();
	printf("{\"sent\": %" PRIu64 ", \"wakeups\": %" PRIu64 "}\n", self->completions,
	       (uint64_t)wakeups);
	fixture_close(&fixture);
	return 0;
}
