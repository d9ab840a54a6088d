/*
 * Two calls at once, without a race. `hold` has a second thread make a call whose buffer lies on an
 * inaccessible page, and keeps it in the signal handler, inside the provider, during the next step.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "misuse.h"

#define SPIN_NS 20000000

static enum {
	FREE,
	HELD,
	STEPPING,
	STEPPED
} _Atomic stage;
static pthread_t held;
static clockid_t main_clock;
static size_t page_size;
static char *page;

static uint64_t main_cpu_ns(void)
{
	struct timespec used;

	clock_gettime(main_clock, &used);
	return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

static bool main_sleeps(void)
{
	char text[128] = "";
	const int file = open("/proc/self/stat", O_RDONLY);
	const bool sleeps = read(file, text, sizeof(text) - 1) > 0 && strstr(text, ") S ");

	close(file);
	return sleeps;
}

/* The step may need a lock of the provider that this thread has. It then sleeps, or spins. */
static void stay(int signal __attribute__((unused)))
{
	const struct timespec pause = { .tv_nsec = 200000 };
	uint64_t start;

	stage = HELD;
	while (stage == HELD)
		nanosleep(&pause, NULL);
	start = main_cpu_ns();
	while (stage == STEPPING && !main_sleeps() && main_cpu_ns() - start < SPIN_NS)
		nanosleep(&pause, NULL);
	mprotect(page, page_size, PROT_READ | PROT_WRITE);
}

static void *inject(void *node)
{
	while (fi_inject(((struct node *)node)->ep, page, 8, 0) == -FI_EAGAIN)
		;
	return NULL;
}

static void *read_queue(void *node)
{
	while (fi_cq_read(((struct node *)node)->cq, page, 1) == -FI_EAGAIN)
		;
	return NULL;
}

/* The call is fi_inject, or with read=1 fi_cq_read, for which a completion must be due. */
void hold(void)
{
	const struct sigaction action = { .sa_handler = stay, .sa_flags = SA_RESETHAND };
	const uint64_t deadline = deadline_from_now();

	page_size = (size_t)getpagesize();
	page = mmap(NULL, page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED || sigaction(SIGSEGV, &action, NULL) ||
	    pthread_getcpuclockid(pthread_self(), &main_clock) ||
	    pthread_create(&held, NULL, argument_number("read", 0) ? read_queue : inject,
			   node_argument()))
		die("cannot start a thread");
	while (stage != HELD) {
		check_deadline(deadline, "the thread to touch its buffer");
		usleep(200);
	}
}

void beside_held(void (*step)(const char *), const char *name)
{
	if (stage != HELD) {
		step(name);
		return;
	}
	stage = STEPPING;
	step(name);
	stage = STEPPED;
	pthread_join(held, NULL);
}
