/*
 * It sleeps on a timerfd, which can be moved without waking it. So a program that polls in time
 * never loses its core to it.
 */
#include "actions/link/timer.h"

#include <poll.h>
#include <pthread.h>
#include <sys/param.h>
#include <sys/timerfd.h>

#include "base/clock.h"
#include "base/compat.h"
#include "results/writer.h"
#include "runtime/lock.h"
#include "runtime/proc.h"
#include "runtime/thread.h"

/* The head start of the program's own polls. */
#define GRACE_NS (10 * NS_PER_US)
/* Setting it takes microseconds in a virtual machine, too long to do twice for a short latency. */
#define SOONEST_NS (60 * NS_PER_US)
/* It ends after this long without work, or it would keep a process whose threads have all ended. */
#define IDLE_MS 1000
#define UNSET UINT64_MAX
#define EXPIRED 0

static int fd = -1;
static uint64_t set_ns = UNSET;
static void (*due_work)(void);
static bool is_running, is_forbidden;

void timer_forbid(void)
{
	RELAXED_STORE(&is_forbidden, true);
}

bool timer_is_allowed(void)
{
	return !RELAXED_LOAD(&is_forbidden);
}

/* From Linux 6.12 on, a thread that wakes takes the core at once only if its slice is shorter. */
static void shorten_slice(void)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t runtime_ns, deadline_ns, period_ns;
	} attr;

	if (syscall(SYS_sched_getattr, 0, &attr, sizeof(attr), 0) || attr.policy != SCHED_OTHER)
		return;
	attr.runtime_ns = 100 * NS_PER_US;
	syscall(SYS_sched_setattr, 0, &attr, 0);
}

static bool work_once(bool is_due)
{
	HOLD(LOCK_LINK);

	if (!here.thread && !thread_adopt())
		timer_forbid();
	is_running = timer_is_allowed() && (is_due || set_ns != UNSET);
	if (is_running && set_ns != UNSET) {
		set_ns = EXPIRED;
		due_work();
	}
	return is_running;
}

static void *run(void *descriptor)
{
	struct pollfd timer = { .fd = (int)(intptr_t)descriptor, .events = POLLIN };

	here.mark = INSIDE;
	shorten_slice();
	while (work_once(poll(&timer, 1, IDLE_MS) > 0 && timer.revents == POLLIN))
		continue;
	return NULL;
}

static bool start(void)
{
	sigset_t all, usual;
	pthread_t thread;

	if (fd < 0)
		fd = fd_move_aside(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC));
	if (fd < 0)
		return false;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &usual);
	errno = pthread_create(&thread, NULL, run, (void *)(intptr_t)fd);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	if (!errno)
		pthread_setname_np(thread, "lfi-link");
	is_running = !errno && !pthread_detach(thread);
	return is_running;
}

void timer_set(uint64_t due_ns, void (*work)(void))
{
	KEEP_ERRNO();
	const uint64_t wanted_ns =
		due_ns == UNSET ? UNSET : MAX(due_ns + GRACE_NS, clock_monotonic() + SOONEST_NS);
	const uint64_t value = due_ns == UNSET ? 0 : wanted_ns;
	const struct itimerspec when = { .it_value = { (time_t)(value / NS_PER_S),
						       (long)(value % NS_PER_S) } };
	static bool said;

	if (!timer_is_allowed() || (wanted_ns >= set_ns && wanted_ns - set_ns < GRACE_NS / 2))
		return;
	due_work = work;
	set_ns = wanted_ns;
	if ((is_running || start()) && !timerfd_settime(fd, TFD_TIMER_ABSTIME, &when, NULL))
		return;
	timer_forbid();
	complain_once(&said, "a link has no timer (%m), so it posts only when the program calls");
}

void timer_stand_back(uint64_t due_ns)
{
	if (set_ns < due_ns + 2 * GRACE_NS)
		timer_set(UNSET, due_work);
}

/* The descriptor is the parent's timer too, unless the program has closed it. */
void timer_leave_parent(void)
{
	KEEP_ERRNO();

	if (fd >= 0 && !timerfd_gettime(fd, &(struct itimerspec){ { 0, 0 }, { 0, 0 } }))
		close(fd);
	fd = -1;
	set_ns = UNSET;
	is_running = false;
}
