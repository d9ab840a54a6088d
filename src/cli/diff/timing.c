#include "cli/diff/steps.h"

#include <sys/param.h>

#include "output/text/units.h"

struct timing {
	struct comparison *comparison;
	uint64_t medians_ns[SIDE_COUNT]; /* of the later waiting */
	uint64_t longest_ns[SIDE_COUNT];
	uint64_t start_up_ns[SIDE_COUNT]; /* the mean of the waiting before that */
	const struct process **processes; /* room for a list of any */
};

static bool is_profiled(const struct process *process)
{
	return process && process->profile.thread_count;
}

static bool is_profiled_in_both(const struct process_pair *pair)
{
	return is_profiled(pair->processes[SIDE_A]) && is_profiled(pair->processes[SIDE_B]);
}

/* 0 if it is not known. */
static uint64_t end_of(const struct process *process)
{
	if (process->state == PROCESS_EXITED)
		return process->exited_ns;
	return is_profiled(process) ? process->opened_ns + process->profile.wall_ns : 0;
}

static uint64_t first_message_of(const struct process *process)
{
	for (size_t i = 0; i < process->profile.bucket_count; i++)
		if (process->profile.timeline[i].messages)
			return process->opened_ns + i * process->profile.bucket_ns;
	return UINT64_MAX;
}

static void time_run(struct diff_run *run)
{
	uint64_t first = UINT64_MAX, work = UINT64_MAX, last = 0;
	bool is_known = true;

	for (size_t i = 0; i < run->job->process_count; i++) {
		const struct process *process = &run->job->processes[i];

		first = MIN(first, process->opened_ns);
		work = MIN(work, first_message_of(process));
		last = MAX(last, end_of(process));
		is_known &= end_of(process) != 0;
	}
	run->wall_ns = is_known ? less_or_zero(last, first) : 0;
	run->work_ns = work == UINT64_MAX ? 0 : work;
	run->start_up_ns = less_or_zero(run->work_ns, first);
}

static uint64_t noise_of(const struct diff_run *a, const struct diff_run *b)
{
	const uint64_t of_wall = (uint64_t)(TIME_SHARE * (double)MIN(a->wall_ns, b->wall_ns));
	const uint64_t of_start_up =
		(uint64_t)(START_UP_SHARE * (double)MAX(a->start_up_ns, b->start_up_ns));

	return MAX(MAX(of_wall, TIME_LEAST_NS), MIN(of_start_up, START_UP_SHARE_MOST_NS)) +
	       (a->work_ns && b->work_ns ? 0 : UNKNOWN_START_UP_NS);
}

/* For a difference that does not stand out, but that the reader will see in the table. */
static void note_walls(struct comparison *comparison, const uint64_t walls[SIDE_COUNT],
		       bool is_start_up)
{
	const bool is_short = smaller_of(walls) < START_UP_NS;

	if (gap_of(walls) >= comparison->noise_ns / 2 || are_apart(walls, 1, TIME_LEAST_NS / 5))
		warn(&comparison->notes, "%s takes %s longer, but %s",
		     side_name(larger_side(walls)), as_duration(gap_of(walls)).text,
		     is_start_up ? "mostly before the first message, and start-up varies by chance"
		     : is_short	 ? "runs this short differ so much by chance"
				 : "one pair of runs cannot tell that from chance");
}

static void compare_walls(struct comparison *comparison)
{
	const struct diff_run *runs = comparison->runs;
	const uint64_t walls[] = { runs[SIDE_A].wall_ns, runs[SIDE_B].wall_ns };
	const uint64_t start_ups[] = { runs[SIDE_A].start_up_ns, runs[SIDE_B].start_up_ns };
	const bool has_start_ups = runs[SIDE_A].work_ns && runs[SIDE_B].work_ns;
	const enum side late = larger_side(start_ups);
	const bool is_start_up = has_start_ups && late == larger_side(walls) &&
				 gap_of(start_ups) > gap_of(walls) / 2;
	uint64_t judged[] = { walls[SIDE_A], walls[SIDE_B] };
	enum side side;

	if (has_start_ups)
		judged[late] = less_or_zero(judged[late], MIN(gap_of(start_ups), START_UP_NS));
	side = larger_side(judged);
	if (!smaller_of(walls))
		warn(&comparison->notes,
		     "not every process of %s exited, so its time is not known; the rule "
		     "`* * * * profile` would give it",
		     gap_of(walls) ? side_name(other_side(larger_side(walls))) : "either run");
	else if (gap_of(judged) < comparison->noise_ns)
		note_walls(comparison, walls, is_start_up);
	else if (walls[side] < walls[other_side(side)] + comparison->noise_ns)
		add_change(
			comparison, (struct change){ .topic = TOPIC_TIME, .side = side },
			"%s takes %s longer after the first message, which its quicker start-up hides",
			side_name(side), as_duration(gap_of(judged)).text);
	else
		add_change(comparison, (struct change){ .topic = TOPIC_TIME, .side = side },
			   "%s takes %s longer: %s, against %s in %s%s", side_name(side),
			   as_duration(gap_of(walls)).text, as_duration(walls[side]).text,
			   as_duration(smaller_of(walls)).text, side_name(other_side(side)),
			   is_start_up ? "; most of that is before the first message" : "");
}

/* What a process waited before the job's first message, as far as that may be noise. */
static uint64_t start_up_waiting(const struct diff_run *run, const struct process *process)
{
	const struct process_profile *profile = &process->profile;
	const uint64_t buckets =
		less_or_zero(run->work_ns, process->opened_ns) / profile->bucket_ns;
	uint64_t sum = 0;

	for (size_t i = 0; i < MIN(buckets, profile->bucket_count); i++)
		sum += profile->timeline[i].waiting_ns;
	return MIN(sum, START_UP_NS);
}

static uint64_t later_waiting(const struct diff_run *run, const struct process *process)
{
	return less_or_zero(process->profile.waiting_ns, start_up_waiting(run, process));
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void sum_waiting(struct timing *timing, enum side side)
{
	const struct diff_run *run = &timing->comparison->runs[side];
	const size_t count = run->waiting.process_count;
	uint64_t *times = comparison_allocate(timing->comparison, count, sizeof(*times));

	if (!times)
		return;
	for (size_t i = 0; i < count; i++) {
		times[i] = later_waiting(run, run->waiting.processes[i]);
		timing->start_up_ns[side] +=
			start_up_waiting(run, run->waiting.processes[i]) / count;
	}
	array_sort(times, count, sizeof(*times), by_value);
	/* Of two in the middle the larger, which is not the slow one. */
	timing->medians_ns[side] = times[count / 2];
	timing->longest_ns[side] = times[count - 1];
	heap_free(times);
}

/* The time after start-up in which it did not wait. */
static uint64_t busy_time(const struct diff_run *run, const struct process *process)
{
	return less_or_zero(
		process->profile.wall_ns,
		later_waiting(run, process) +
			MIN(less_or_zero(run->work_ns, process->opened_ns), START_UP_NS));
}

static bool is_straggler(const struct waiting_totals *totals, const struct process *process)
{
	for (size_t i = 0; i < totals->straggler_count; i++)
		if (totals->processes[i] == process)
			return true;
	return false;
}

/*
 * @others_ns is what the others wait. A rank that merely waits less, as on a better link, is not
 * slow: it has to be busy for longer.
 */
static bool is_slow(const struct comparison *comparison, const struct process_pair *pair,
		    enum side side, const uint64_t others_ns[SIDE_COUNT])
{
	const enum side other = other_side(side);
	uint64_t lags[SIDE_COUNT] = { 0 }, busy[SIDE_COUNT] = { 0 };

	for_each_side(each) {
		const struct diff_run *run = &comparison->runs[each];

		if (!is_profiled(pair->processes[each]))
			continue;
		lags[each] =
			less_or_zero(others_ns[each], later_waiting(run, pair->processes[each]));
		busy[each] = busy_time(run, pair->processes[each]);
	}
	if (lags[side] < lags[other] + comparison->noise_ns)
		return false;
	if (!pair->processes[other])
		return !comparison->is_excerpt &&
		       is_straggler(&comparison->runs[side].waiting, pair->processes[side]);
	return is_profiled(pair->processes[other]) &&
	       busy[side] >= busy[other] + comparison->noise_ns;
}

/* Returns whether there are any. */
static bool find_slow_ranks(const struct timing *timing, enum side side,
			    const uint64_t others_ns[SIDE_COUNT])
{
	struct comparison *comparison = timing->comparison;
	const struct waiting_totals *totals = &comparison->runs[side].waiting;
	const enum side other = other_side(side);
	uint64_t own = 0, before = 0;
	size_t count = 0, rest, rest_before = 0;

	for (size_t i = 0; i < comparison->pair_count; i++) {
		struct process_pair *pair = &comparison->pairs[i];

		pair->is_slow[side] = is_slow(comparison, pair, side, others_ns);
		if (pair->is_slow[side]) {
			timing->processes[count++] = pair->processes[side];
			own += pair->processes[side]->profile.waiting_ns;
		} else if (is_profiled(pair->processes[other])) {
			before += pair->processes[other]->profile.waiting_ns;
			rest_before++;
		}
	}
	rest = totals->process_count - count;
	if (!count || !rest)
		return false;
	add_change(comparison,
		   (struct change){ .topic = TOPIC_SLOW_RANK,
				    .side = side,
				    .weight = (totals->waiting_ns - own) / rest,
				    .processes = timing->processes,
				    .process_count = count },
		   "%s %s slow in %s: %s %s, while the other%s %s (%s in %s)",
		   name_processes(timing->processes, count).text, count == 1 ? "is" : "are",
		   side_name(side), count == 1 ? "it waits" : "they wait",
		   as_duration(own / count).text, rest == 1 ? " waits" : "s wait",
		   as_duration((totals->waiting_ns - own) / rest).text,
		   rest_before ? as_duration(before / rest_before).text : "not known",
		   side_name(other));
	return true;
}

static void find_waiters(const struct timing *timing, enum side side)
{
	struct comparison *comparison = timing->comparison;
	const enum side other = other_side(side);
	uint64_t sums[SIDE_COUNT] = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < comparison->pair_count; i++) {
		const struct process *const *both = comparison->pairs[i].processes;

		if (!is_profiled_in_both(&comparison->pairs[i]) ||
		    later_waiting(&comparison->runs[side], both[side]) <
			    later_waiting(&comparison->runs[other], both[other]) +
				    comparison->noise_ns)
			continue;
		timing->processes[count++] = both[side];
		sums[side] += both[side]->profile.waiting_ns;
		sums[other] += both[other]->profile.waiting_ns;
	}
	if (count)
		add_change(comparison,
			   (struct change){ .topic = TOPIC_WAITING,
					    .side = side,
					    .weight = gap_of(sums),
					    .processes = timing->processes,
					    .process_count = count },
			   "%s wait%s longer in %s: %s%s, against %s in %s",
			   name_processes(timing->processes, count).text, count == 1 ? "s" : "",
			   side_name(side), as_duration(sums[side] / count).text,
			   count == 1 ? "" : " on average", as_duration(sums[other] / count).text,
			   side_name(other));
}

static void compare_site(const struct timing *timing, const struct site_pair *pair)
{
	const enum side side = larger_side(pair->waiting_ns);
	const uint64_t gap = gap_of(pair->waiting_ns);
	const uint64_t excused =
		less_or_zero(timing->start_up_ns[side], timing->start_up_ns[other_side(side)]);

	if (gap >= timing->comparison->noise_ns + excused)
		add_change(timing->comparison,
			   (struct change){ .topic = TOPIC_SITE, .side = side, .weight = gap },
			   "%s waits %s longer per process in %s from %s", side_name(side),
			   as_duration(gap).text, site_api(pair), name_place(pair).text);
}

static void compare_waiting(struct timing *timing)
{
	struct comparison *comparison = timing->comparison;
	bool has_same_processes = !comparison->is_excerpt;

	for_each_side(side)
		sum_waiting(timing, side);
	for (size_t i = 0; i < comparison->pair_count; i++)
		if (pair_is_whole(&comparison->pairs[i]))
			has_same_processes &= is_profiled(comparison->pairs[i].processes[SIDE_A]) ==
					      is_profiled(comparison->pairs[i].processes[SIDE_B]);
	/* If most ranks are slow, the median is one of them. */
	for_each_side(side)
		if (!find_slow_ranks(timing, side, timing->medians_ns))
			find_slow_ranks(timing, side, timing->longest_ns);
	if (has_same_processes) {
		for (size_t i = 0; i < comparison->site_count; i++)
			compare_site(timing, &comparison->sites[i]);
	} else {
		comparison->site_count = 0;
		warn(&comparison->notes,
		     "sites are not compared, since the runs have profiles of different processes");
	}
	if (!has_change(comparison, TOPIC_SLOW_RANK))
		for_each_side(side)
			find_waiters(timing, side);
}

void compare_times(struct comparison *comparison)
{
	struct diff_run *a = &comparison->runs[SIDE_A], *b = &comparison->runs[SIDE_B];
	struct timing timing = { .comparison = comparison };

	time_run(a);
	time_run(b);
	comparison->noise_ns = noise_of(a, b);
	if (comparison->is_cut_short)
		return;
	compare_walls(comparison);
	if (!a->waiting.process_count || !b->waiting.process_count) {
		warn(&comparison->notes,
		     "the waiting of %s is not known; the rule `* * * * profile` would give it",
		     a->waiting.process_count	? "B"
		     : b->waiting.process_count ? "A"
						: "A and B");
		return;
	}
	timing.processes = (const struct process **)comparison_allocate(
		comparison, comparison->pair_count, sizeof(void *));
	if (timing.processes)
		compare_waiting(&timing);
	heap_free((void *)timing.processes);
}
