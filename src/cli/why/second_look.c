#include "cli/why/second_look.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/gather.h"
#include "output/verdict/verdict.h"
#include "results/reader/array.h"

bool job_may_be_live(const struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++)
		if (job->processes[i].state == PROCESS_RUNNING ||
		    (job->processes[i].state == PROCESS_DIED && job->processes[i].elsewhere))
			return true;
	return false;
}

/* The order of a finished job. */
static int compare_identities(const void *left, const void *right)
{
	const struct process *a = left, *b = right;
	int order = COMPARE((uint32_t)a->rank, (uint32_t)b->rank);

	order = order ? order : strcmp(a->host, b->host);
	order = order ? order : COMPARE(a->pid, b->pid);
	return order ? order : COMPARE(a->opened_ns, b->opened_ns);
}

/* It changes while the process calls, and set_clock() leaves it alone. */
static uint64_t sign_of_life(const struct process *process)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < process->op_count; i++)
		sum += process->ops[i].outcomes.ok + process->ops[i].outcomes.again;
	for (size_t i = 0; i < process->profile.thread_count; i++)
		sum += process->profile.threads[i].state.waiting_ns;
	return sum;
}

static void shift(uint64_t *time_ns, uint64_t offset_ns)
{
	*time_ns += *time_ns ? offset_ns : 0;
}

/* It has just called, whatever the clock of its host says. */
static void set_clock(struct process *process)
{
	uint64_t called_ns = process->alive_ns, offset_ns;

	for (size_t i = 0; i < process->profile.thread_count; i++)
		called_ns = MAX(called_ns, process->profile.threads[i].state.called_ns);
	offset_ns = clock_wall() - called_ns;
	shift(&process->alive_ns, offset_ns);
	for (size_t i = 0; i < process->pending_count; i++)
		shift(&process->pending[i].posted_ns, offset_ns);
	for (size_t i = 0; i < process->profile.thread_count; i++) {
		struct thread_chunk *thread = &process->profile.threads[i].state;

		shift(&thread->called_ns, offset_ns);
		shift(&thread->progressed_ns, offset_ns);
		shift(&thread->waiting_since_ns, offset_ns);
		shift(&thread->stack_ns, offset_ns);
		shift(&thread->ended_ns, offset_ns);
		shift(&thread->retried.latest_ns, offset_ns);
	}
}

/* An MPI that goes from call to call through shared memory polls libfabric in vain all along. */
static bool has_moved_on(const struct call_site *site, const struct call_site *before)
{
	return site && before && strncmp(site->api, "MPI_", strlen("MPI_")) == 0 &&
	       strncmp(site->api, "MPI_Test", strlen("MPI_Test")) != 0 &&
	       strncmp(site->api, "MPI_I", strlen("MPI_I")) != 0 &&
	       strcmp(site->place, before->place) != 0;
}

void compare_looks(struct job *job, const struct job *before)
{
	for (size_t i = 0; before->process_count && i < job->process_count; i++) {
		struct process *process = &job->processes[i];
		const struct process *earlier =
			bsearch(process, before->processes, before->process_count, sizeof(*process),
				compare_identities);

		if (!earlier || process->state == PROCESS_EXITED ||
		    sign_of_life(process) == sign_of_life(earlier))
			continue;
		if (process->elsewhere) {
			process->state = PROCESS_RUNNING;
			set_clock(process);
		}
		for (size_t j = 0;
		     j < MIN(process->profile.thread_count, earlier->profile.thread_count); j++)
			if (has_moved_on(process->profile.threads[j].site,
					 earlier->profile.threads[j].site))
				process->profile.threads[j].state.progressed_ns = clock_wall();
	}
}

static bool seems_stuck(const struct job *job)
{
	struct job_verdict verdict;
	const bool seems_so =
		verdict_find(&verdict, job) && (verdict.hangs || verdict.waits.is_too_young);

	verdict_free(&verdict);
	return seems_so;
}

void look_again_if_stuck(struct job *job, const char *const *paths, size_t count)
{
	struct job before = *job;

	if (!job_may_be_live(job) || !seems_stuck(job))
		return;
	usleep(PATIENCE_NS / NS_PER_US);
	*job = (struct job){ .run_id = before.run_id };
	gather_results(job, paths, count);
	compare_looks(job, &before);
	job_free(&before);
}
