#include "actions/profile/gaps.h"

#include <sys/param.h>
#include <sys/resource.h>

#include "runtime/stopwatch.h"

uint32_t gaps_thread_count;

/* What the thread did off its core since the last time. */
struct absence {
	uint64_t ns;
	bool has_slept; /* and not only yielded, or had the core taken */
};

/*
 * The kernel may find here that the thread's time is up. So the gap after this call must be judged
 * too.
 */
static struct absence read_cpu_clock(struct waiter *waiter, uint64_t now)
{
	KEEP_ERRNO();
	struct rusage usage = { 0 };
	const bool has_slept =
		!getrusage(RUSAGE_THREAD, &usage) && usage.ru_nvcsw != waiter->sleeps;
	const uint64_t cpu_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
	const uint64_t off_ns =
		ns_between(cpu_ns - waiter->cpu_ns, ns_between(waiter->cpu_read_ns, now));

	waiter->sleeps = usage.ru_nvcsw;
	waiter->cpu_ns = cpu_ns;
	waiter->cpu_read_ns = now;
	waiter->has_read_cpu = true;
	return (struct absence){ off_ns, has_slept };
}

void gaps_end_wait(struct waiter *waiter)
{
	waiter->unsure_ns = waiter->slack_ns = waiter->unblamed_ns = waiter->gap_from_ns = 0;
	waiter->is_in_vain = false;
	waiter->chunk->waiting_since_ns = 0;
}

static uint64_t slow_loop(const struct waiter *waiter)
{
	return MAX(SLOW_LOOP_NS, waiter->slow_loop_ns);
}

/* Other libraries poll quickly between the program's computations, which ends a run. */
static void count_slow_gap(struct waiter *waiter, uint64_t cpu_ns)
{
	waiter->slow_run =
		waiter->is_in_vain && cpu_ns < SLOWEST_LOOP_NS ? waiter->slow_run + 1 : 0;
	if (waiter->slow_run >= SLOW_LOOP_GAPS)
		waiter->slow_loop_ns = MIN(2 * cpu_ns, SLOWEST_LOOP_NS);
	waiter->slow_gaps =
		waiter->is_in_vain && cpu_ns < slow_loop(waiter) ? waiter->slow_gaps + 1 : 0;
}

static uint64_t short_gap(const struct waiter *waiter)
{
	if (!waiter->is_in_vain || waiter->has_found || waiter->loop == MPI_CALL_PROMPT)
		return STEP_NS;
	return waiter->loop == MPI_CALL_BLOCKING ? slow_loop(waiter) : LOOP_NS;
}

/* Whether the thread has spent the long @gap before this call in the library's loop. */
static bool was_idle(struct waiter *waiter, uint64_t gap, uint64_t now)
{
	const struct absence off = read_cpu_clock(waiter, now);
	const uint64_t cpu_ns = ns_between(off.ns, gap);
	const uint64_t switch_ns =
		(off.has_slept ? WAKE_NS : SWITCH_NS) / (waiter->has_computed ? 2 : 1);

	/* A library may drain its queues once more before it returns, but does not sleep then. */
	if (off.has_slept && (waiter->has_found || !waiter->is_in_vain))
		return false;
	/* Nor does MPI sleep for long, but on a lock. So its last wait was for shared memory. */
	if (off.has_slept && off.ns > LONG_SLEEP_NS && RELAXED_LOAD(&gaps_thread_count) == 1 &&
	    stacks_mpi_call() == MPI_CALL_BLOCKING)
		return false;
	if (cpu_ns <= MAX(off.ns > cpu_ns ? switch_ns : 0, short_gap(waiter)))
		return true;
	waiter->has_computed |=
		!waiter->has_found && waiter->is_in_vain && cpu_ns > waiter->slack_ns;
	if (cpu_ns > waiter->slack_ns) {
		count_slow_gap(waiter, cpu_ns);
		return false;
	}
	waiter->slack_ns -= cpu_ns;
	return true;
}

bool gaps_cross(struct waiter *waiter, uint64_t now)
{
	const uint64_t gap = ns_between(waiter->gap_from_ns, waiter->call.started_ns);
	const bool is_short = gap <= short_gap(waiter);
	/* A little computing is not worth a system call. After a wait the program mostly computes.
	 */
	const bool is_waiting = is_short || (gap > (waiter->has_found ? SWITCH_NS : LOOP_NS) &&
					     was_idle(waiter, gap, now));

	if (!is_waiting) {
		waiter->has_found = false;
		gaps_end_wait(waiter);
		return false;
	}
	waiter->unsure_ns += gap;
	waiter->middling_gaps += is_short && gap > STEP_NS;
	if (is_short) {
		waiter->slow_run = 0;
		waiter->slack_ns = MIN(waiter->slack_ns + (now - waiter->gap_from_ns) / SLACK_SHARE,
				       MOST_SLACK_NS);
	}
	return !is_short;
}

uint64_t gaps_cross_sleep(struct waiter *waiter, uint64_t until, uint64_t now)
{
	const uint64_t gap = ns_between(waiter->chunk->called_ns, until);
	const struct absence off = read_cpu_clock(waiter, now);

	waiter->gap_from_ns = until;
	if (gap <= off.ns + WAKE_NS)
		return gap;
	gaps_end_wait(waiter);
	return off.has_slept ? off.ns : 0;
}

/* Only the stack tells a library's slow loop from one of MPI_Test() and computing. */
static void check_loop(struct waiter *waiter, uint64_t now)
{
	const bool is_slow =
		waiter->loop == MPI_CALL_BLOCKING || waiter->slow_gaps >= SLOW_LOOP_GAPS;

	if ((!is_slow && !waiter->loop && waiter->middling_gaps < SLOW_LOOP_GAPS) ||
	    now - waiter->loop_checked_ns < SAMPLE_NS)
		return;
	waiter->loop = stacks_mpi_call();
	if (waiter->loop == MPI_CALL_BLOCKING && !is_slow)
		waiter->loop = MPI_CALL_NONE;
	waiter->loop_checked_ns = now;
	waiter->slow_gaps = waiter->middling_gaps = 0;
}

void gaps_begin(struct waiter *waiter, uint64_t duration, uint64_t now)
{
	/* Time off the core up to here must not be taken for a part of the next gap. */
	if ((!waiter->is_in_vain || duration > STEP_NS) && now - waiter->cpu_read_ns > SURE_NS)
		read_cpu_clock(waiter, now);
	check_loop(waiter, now);
	waiter->is_in_vain = true;
	waiter->gap_from_ns = now;
}
