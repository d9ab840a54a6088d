#include "results/reader/profile_sums.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/heap.h"
#include "results/reader/array.h"
#include "results/reader/stack.h"

/* Another host's clock may be ahead of this one's. */
static uint64_t last_moment(const struct process *process, uint64_t now)
{
	uint64_t last = process->state == PROCESS_RUNNING ? now : process->alive_ns;

	for (size_t i = 0; i < process->profile.thread_count; i++)
		last = MAX(last, process->profile.threads[i].state.called_ns);
	return MAX(last, process->exited_ns);
}

static uint64_t blocked_ns(const struct thread_chunk *state, uint64_t last)
{
	if (!(state->flags & THREAD_IS_BLOCKED))
		return 0;
	return less_or_zero(state->ended_ns ?: last, state->called_ns);
}

static bool is_background(const struct process_thread *thread)
{
	return thread->site && thread->site->is_background;
}

/* MPI's progress thread polls whether the program waits or not. */
static bool stands_before(const struct process_thread *a, const struct process_thread *b)
{
	if (is_background(a) != is_background(b))
		return is_background(b);
	return a->waiting_ns > b->waiting_ns;
}

/* Returns the thread that stands for the process. */
static const struct process_thread *sum_threads(struct process *process, uint64_t last)
{
	struct process_profile *profile = &process->profile;
	const struct process_thread *most = profile->threads;

	profile->wall_ns = less_or_zero(last, process->opened_ns);
	for (size_t i = 0; i < profile->thread_count; i++) {
		struct process_thread *thread = &profile->threads[i];
		const struct thread_chunk *state = &thread->state;
		struct process_site *site = state->stack ? &profile->sites[state->stack - 1] : NULL;
		const uint64_t blocked = blocked_ns(state, last);

		/* A thread's call may still return while another thread exits. */
		thread->wall_ns = less_or_zero(MAX(state->ended_ns ?: last, state->called_ns),
					       state->started_ns);
		thread->waiting_ns = MIN(state->waiting_ns + blocked, profile->wall_ns);
		if (site && site->stack->frame_count)
			thread->site = site->site;
		if (site && state->stack_ns >= state->progressed_ns)
			site->waiting_ns += blocked;
		if (stands_before(thread, most))
			most = thread;
	}
	profile->waiting_ns = most->waiting_ns;
	return most;
}

static void add_to_timeline(struct process_profile *profile, const struct process_thread *thread,
			    bool with_waiting)
{
	const uint64_t ratio =
		thread->state.bucket_ns ? profile->bucket_ns / thread->state.bucket_ns : 0;

	for (size_t i = 0; ratio && i < TIMELINE_BUCKETS; i++) {
		struct timeline_bucket *sum =
			&profile->timeline[MIN(i / ratio, profile->bucket_count - 1)];

		sum->waiting_ns += with_waiting ? thread->buckets[i].waiting_ns : 0;
		sum->messages += thread->buckets[i].messages;
		sum->bytes += thread->buckets[i].bytes;
	}
}

static bool sum_timeline(struct process *process, const struct process_thread *most, uint64_t last)
{
	struct process_profile *profile = &process->profile;
	const uint64_t from = less_or_zero(most->state.called_ns, process->opened_ns);
	const uint64_t to = from + blocked_ns(&most->state, last);

	profile->bucket_ns = 1;
	for (size_t i = 0; i < profile->thread_count; i++)
		profile->bucket_ns = MAX(profile->bucket_ns, profile->threads[i].state.bucket_ns);
	while (profile->wall_ns / profile->bucket_ns >= TIMELINE_BUCKETS)
		profile->bucket_ns *= 2;
	profile->bucket_count = profile->wall_ns / profile->bucket_ns + 1;
	profile->timeline = heap_allocate(profile->bucket_count, sizeof(*profile->timeline));
	if (!profile->timeline) {
		profile->bucket_count = 0;
		return false;
	}
	for (size_t i = 0; i < profile->thread_count; i++)
		add_to_timeline(profile, &profile->threads[i], &profile->threads[i] == most);
	for (size_t i = 0; i < profile->bucket_count; i++)
		profile->timeline[i].waiting_ns += less_or_zero(
			MIN(to, (i + 1) * profile->bucket_ns), MAX(from, i * profile->bucket_ns));
	return true;
}

static int by_site(const void *a, const void *b)
{
	return compare_sites(((const struct process_site *)a)->site,
			     ((const struct process_site *)b)->site);
}

static bool merge_sites(struct process_profile *profile)
{
	bool is_whole = true;
	size_t kept = 0;

	array_sort(profile->sites, profile->site_count, sizeof(*profile->sites), by_site);
	for (size_t i = 0; i < profile->site_count; i++) {
		const struct process_site site = profile->sites[i];

		if (kept && profile->sites[kept - 1].site == site.site) {
			is_whole &= site_add(&profile->sites[kept - 1], &site);
			heap_free(site.awaited);
		} else if (site.waiting_ns || site.calls) {
			profile->sites[kept++] = site;
		} else {
			heap_free(site.awaited);
		}
	}
	profile->site_count = kept;
	for (size_t i = 0; i < kept; i++)
		site_merge_awaited(&profile->sites[i]);
	array_sort(profile->sites, kept, sizeof(*profile->sites), compare_site_weights);
	return is_whole;
}

static bool sum_profile(struct job *job, struct process *process, uint64_t now)
{
	struct process_profile *profile = &process->profile;
	const uint64_t last = last_moment(process, now);

	for (size_t i = 0; i < profile->site_count; i++) {
		struct process_site *site = &profile->sites[i];

		site->site = stack_site(job, site->stack, process);
		if (!site->site || !ARRAY_APPEND(profile->stack_sites, profile->stack_count)) {
			profile_free(profile);
			return false;
		}
		profile->stack_sites[i] = site->stack->frame_count ? site->site : NULL;
	}
	if (profile->thread_count && !sum_timeline(process, sum_threads(process, last), last))
		return false;
	return merge_sites(profile);
}

void job_sum_profiles(struct job *job)
{
	const uint64_t now = clock_wall();

	for (size_t i = 0; i < job->process_count; i++)
		job->out_of_memory |= !sum_profile(job, &job->processes[i], now);
}
