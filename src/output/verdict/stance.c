#include "output/verdict/stance.h"

#include <signal.h>
#include <sys/param.h>

#include "base/value.h"
#include "runtime/proc.h"

#define NOTABLE_WAIT_NS (200 * NS_PER_MS)
/* A computation that is not this many times as long as an earlier one is no silence. */
#define ABSENCE_FACTOR 2
/* What a host takes from a virtual machine looks like computing: this share, and this at once. */
#define HICCUP_SHARE 5
#define LONGEST_HICCUP_NS (200 * NS_PER_MS)

bool party_is_in_collective(const struct party *party)
{
	static const char *const starts[] = {
		"MPI_Allgather", "MPI_Allreduce", "MPI_Alltoall", "MPI_Barrier",
		"MPI_Bcast",	 "MPI_Exscan",	  "MPI_Gather",	  "MPI_Neighbor_",
		"MPI_Reduce",	 "MPI_Scan",	  "MPI_Scatter",
	};

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (party_is_in(party, starts[i]))
			return true;
	return false;
}

bool party_awaits_own_posts(const struct party *party)
{
	for (size_t i = 0; i < party->process->counter_count; i++)
		if (counter_shortfall(&party->process->counters[i].seen))
			return true;
	return false;
}

bool party_waits_on_counter(const struct party *party)
{
	const char *op = party->stance == STANCE_WAITING ? party->thread->wait_op : NULL;

	/* A loop may read a queue too, to drive progress. */
	return op && (strstr(op, "fi_cntr_") || ((party->thread->state.flags & THREAD_HAS_COUNT) &&
						 party_awaits_own_posts(party)));
}

const struct process_rule *fired_rule(const struct process *process, const char *action)
{
	for (size_t i = 0; i < process->rule_count; i++)
		if (process->rules[i].fired && strstr(process->rules[i].rule->actions, action))
			return &process->rules[i];
	return NULL;
}

static bool can_end_a_process(uint64_t number)
{
	return number && number <= LAST_PLAIN_SIGNAL &&
	       !(BIT(number) & (BIT(SIGCHLD) | BIT(SIGCONT) | BIT(SIGSTOP) | BIT(SIGTSTP) |
				BIT(SIGTTIN) | BIT(SIGTTOU) | BIT(SIGURG) | BIT(SIGWINCH)));
}

const struct process_rule *killer_of(const struct process *process)
{
	for (size_t i = 0; process->state == PROCESS_DIED && i < process->rule_count; i++)
		if (can_end_a_process(process->rules[i].signal))
			return &process->rules[i];
	return NULL;
}

bool process_is_profiled(const struct process *process)
{
	return process_has_action(process, "profile") || process->profile.thread_count;
}

static bool is_blocked(const struct thread_chunk *thread)
{
	return (thread->flags & THREAD_IS_BLOCKED) && !thread->ended_ns;
}

static bool is_mostly(uint64_t part_ns, uint64_t whole_ns)
{
	return part_ns >= whole_ns - whole_ns / HICCUP_SHARE;
}

/* For how long before bucket @end the thread has waited, but for hiccups. */
static uint64_t waited_before(const struct process_thread *thread, size_t end)
{
	const uint64_t bucket_ns = thread->state.bucket_ns;
	uint64_t length_ns = 0, waiting_ns = 0, hiccup_ns = 0;

	for (size_t count = 1; count <= end && hiccup_ns < LONGEST_HICCUP_NS; count++) {
		const uint64_t ns = thread->buckets[end - count].waiting_ns;

		waiting_ns += ns;
		hiccup_ns = is_mostly(ns, bucket_ns) ? 0 : hiccup_ns + bucket_ns - ns;
		if (!hiccup_ns && is_mostly(waiting_ns, count * bucket_ns))
			length_ns = count * bucket_ns;
	}
	return length_ns;
}

/* On a busy host, hiccups restart waiting_since_ns many times a second. The timeline shows more. */
static uint64_t length_by_timeline(const struct process_thread *thread)
{
	const struct thread_chunk *state = &thread->state;
	size_t end = TIMELINE_BUCKETS;

	/* It sleeps between its polls, at a cost that may look like computing. */
	if (thread_is_finalizing(thread))
		return less_or_zero(state->called_ns, state->progressed_ns);
	if (!thread->buckets || less_or_zero(state->called_ns, state->stack_ns) >= NOTABLE_WAIT_NS)
		return 0;
	while (end && !thread->buckets[end - 1].waiting_ns)
		end--;
	/* The last bucket is still filling. */
	return MIN(waited_before(thread, less_or_zero(end, 1)),
		   less_or_zero(state->called_ns, state->progressed_ns));
}

/* Up to @end_ns, if it blocks. */
static uint64_t wait_length(const struct process_thread *thread, uint64_t end_ns)
{
	const struct thread_chunk *state = &thread->state;
	const uint64_t since = state->waiting_since_ns ? state->waiting_since_ns : state->called_ns;

	return MAX(less_or_zero(is_blocked(state) ? end_ns : state->called_ns, since),
		   length_by_timeline(thread));
}

static bool is_waiting_at(const struct process_thread *thread, uint64_t moment)
{
	return is_blocked(&thread->state) ||
	       (less_or_zero(moment, thread->state.called_ns) < PATIENCE_NS &&
		(thread->state.waiting_since_ns || length_by_timeline(thread)));
}

static void find_last_calls(struct party *party)
{
	const struct process *process = party->process;

	party->called_ns = MAX(process->opened_ns, process->alive_ns);
	for (size_t i = 0; i < process->profile.thread_count; i++) {
		const struct thread_chunk *thread = &process->profile.threads[i].state;

		party->called_ns = MAX(party->called_ns, thread->called_ns);
		party->progressed_ns = MAX(party->progressed_ns, thread->progressed_ns);
	}
}

/* Healthy jobs exit after polling in vain too, but leave only receives unfinished. */
static bool has_given_up(const struct waits *waits, const struct party *party)
{
	const struct process *process = party->process;

	for (size_t i = 0; i < process->pending_count; i++)
		if (waits->has_death || (process->pending[i].flags &
					 (PENDING_RECEIVE | PENDING_DROPPED)) != PENDING_RECEIVE)
			return true;
	return party->thread->state.retried.first_ns || party_awaits_own_posts(party);
}

static void find_waiting_thread(const struct waits *waits, struct party *party, uint64_t moment)
{
	const struct process *process = party->process;
	bool has_main_thread = false;

	party->thread = NULL;
	party->has_other_thread = false;
	for (size_t i = 0; i < process->profile.thread_count; i++) {
		const struct process_thread *thread = &process->profile.threads[i];
		const struct thread_chunk *state = &thread->state;

		if (state->ended_ns && state->ended_ns < party->called_ns)
			continue;
		has_main_thread |= state->tid == process->pid;
		if (!is_waiting_at(thread, moment))
			party->has_other_thread = true;
		else if (!party->thread ||
			 (party->thread->state.tid != process->pid &&
			  (state->tid == process->pid ||
			   state->progressed_ns > party->thread->state.progressed_ns)))
			party->thread = thread;
	}
	party->has_other_thread = party->thread && (party->has_other_thread || !has_main_thread);
	if (party->thread && process->state == PROCESS_EXITED &&
	    (party_is_finalizing(party) || !has_given_up(waits, party)))
		party->thread = NULL;
}

/* A process that was killed in a blocking call may have been in it for any time. */
static bool has_waited_long(const struct party *party, uint64_t moment)
{
	if (!party->thread)
		return false;
	if (is_blocked(&party->thread->state) && party->process->state == PROCESS_DIED)
		return true;
	return wait_length(party->thread, moment) >= PATIENCE_NS &&
	       less_or_zero(moment, party->progressed_ns) >= PATIENCE_NS;
}

/* Now, if a running process waits. Else the last call of those that ended in a wait, or 0. */
static uint64_t choose_moment(struct waits *waits)
{
	const uint64_t now = clock_wall();
	uint64_t moment = 0, last_call = 0;

	for (size_t i = 0; i < waits->count; i++)
		last_call = MAX(last_call, waits->parties[i].called_ns);
	for (size_t i = 0; i < waits->count; i++) {
		struct party *party = &waits->parties[i];
		const bool runs = party->process->state == PROCESS_RUNNING;
		const uint64_t end = runs ? now : party->called_ns;

		find_waiting_thread(waits, party, end);
		if (has_waited_long(party, end))
			moment = MAX(moment,
				     !runs && is_blocked(&party->thread->state) ? last_call : end);
		else if (runs && party->thread)
			waits->is_too_young |= wait_length(party->thread, now) >= NOTABLE_WAIT_NS;
	}
	waits->is_past = moment != now;
	return moment;
}

static bool is_stopped(const struct process *process)
{
	struct proc_stat stat;

	return process->state == PROCESS_RUNNING && !process->elsewhere && process->pid > 0 &&
	       proc_read_stat(process->pid, &stat) && stat.is_stopped &&
	       stat.start_ticks == process->start_ticks;
}

static bool is_silent(const struct party *party)
{
	const struct process_profile *profile = &party->process->profile;
	uint64_t usual_ns = 0;

	for (size_t i = 0; !party->is_stopped && i < profile->thread_count; i++)
		usual_ns = MAX(usual_ns, profile->threads[i].state.longest_absence_ns);
	return party->age_ns >= PATIENCE_NS && party->age_ns / ABSENCE_FACTOR > usual_ns;
}

static enum stance stance_at(const struct waits *waits, struct party *party, uint64_t moment)
{
	const struct process *process = party->process;

	party->age_ns = less_or_zero(moment, party->called_ns);
	party->is_stopped = is_stopped(process);
	find_waiting_thread(waits, party, moment);
	if (killer_of(process) && party->age_ns >= PATIENCE_NS)
		return STANCE_DIED;
	/* The processes of a job that is being ended do not all die at once. */
	if (!waits->is_past && process->state != PROCESS_RUNNING && !process->elsewhere &&
	    party->age_ns >= PATIENCE_NS)
		return process->state == PROCESS_DIED ? STANCE_DIED : STANCE_EXITED;
	if (has_waited_long(party, moment) && !party->is_stopped) {
		party->age_ns = wait_length(party->thread, moment);
		return STANCE_WAITING;
	}
	if (process->state == PROCESS_EXITED && process->exited_ns < moment)
		return STANCE_EXITED;
	if (!process_is_profiled(process))
		return STANCE_UNSEEN;
	if (party->age_ns < PATIENCE_NS && party_vain_ns(party) >= PATIENCE_NS)
		return STANCE_POLLING;
	if (party->thread && !party->is_stopped)
		return STANCE_ACTIVE;
	return is_silent(party) ? STANCE_SILENT : STANCE_ACTIVE;
}

static size_t count_missing_ranks(const struct job *job)
{
	uint64_t size = 0, present = 0;

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		size = MAX(size, process->job_size);
		present += process->rank >= 0 && (!i || process->rank != process[-1].rank);
	}
	return less_or_zero(size, present);
}

bool stances_find(struct waits *waits, const struct job *job)
{
	bool any_waits = false;
	uint64_t moment;

	for (size_t i = 0; i < waits->count; i++) {
		waits->parties[i].process = &job->processes[i];
		waits->has_death |= job->processes[i].state == PROCESS_DIED;
		find_last_calls(&waits->parties[i]);
	}
	waits->missing_ranks = count_missing_ranks(job);
	moment = choose_moment(waits);
	for (size_t i = 0; moment && i < waits->count; i++) {
		waits->parties[i].stance = stance_at(waits, &waits->parties[i], moment);
		any_waits |= waits->parties[i].stance == STANCE_WAITING;
	}
	return any_waits;
}
