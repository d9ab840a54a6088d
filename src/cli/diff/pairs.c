#include "cli/diff/steps.h"

#include <sys/param.h>

#include "output/text/units.h"
#include "results/reader/set.h"

struct candidate {
	const struct process *process;
	enum side side;
	uint64_t start;
};

/* Unsigned, so that processes without a rank come last. */
static int by_rank(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return COMPARE((uint32_t)a->process->rank, (uint32_t)b->process->rank);
}

static int by_rank_and_program(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return by_rank(a, b) ?: strcmp(a->process->program, b->process->program);
}

static int all_alike(const void *left, const void *right)
{
	(void)left, (void)right;
	return 0;
}

static int by_side_and_start(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return COMPARE(a->side, b->side) ?: COMPARE(a->start, b->start);
}

/* Processes that start together race to their first call, so the kernel's order is better. */
static size_t list_candidates(struct candidate *list, const struct job *job, enum side side)
{
	bool has_one_host = true;

	for (size_t i = 1; i < job->process_count; i++)
		has_one_host &= job->processes[i].host == job->processes->host;
	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		list[i] = (struct candidate){ process, side,
					      has_one_host ? process->start_ticks
							   : process->opened_ns };
	}
	return job->process_count;
}

/* Pairs the candidates that @compare finds equal, in order of start. Returns how many are left. */
static size_t pair_alike(struct comparison *comparison, struct candidate *list, size_t count,
			 compare_fn *compare)
{
	size_t left = 0;

	array_sort(list, count, sizeof(*list), by_side_and_start);
	array_sort(list, count, sizeof(*list), compare);
	for (size_t first = 0, end = 0; first < count; first = end) {
		size_t in_a = 0, paired;

		for (; end < count && !compare(&list[first], &list[end]); end++)
			in_a += list[end].side == SIDE_A;
		paired = MIN(in_a, end - first - in_a);
		for (size_t i = 0; i < paired; i++)
			comparison->pairs[comparison->pair_count++] = (struct process_pair){
				.processes = { list[first + i].process,
					       list[first + in_a + i].process }
			};
		for (size_t i = 0; i < end - first; i++)
			if ((i < in_a ? i : i - in_a) >= paired)
				list[left++] = list[first + i];
	}
	return left;
}

/* Those that are equal by this would have one name. */
static int by_name(const void *left, const void *right)
{
	const struct process *a = either_process(left), *b = either_process(right);

	return COMPARE((uint32_t)a->rank, (uint32_t)b->rank)
		       ?: (a->rank < 0 ? strcmp(a->program, b->program) : 0);
}

static void number_namesakes(struct process_pair *pairs, size_t count)
{
	array_sort(pairs, count, sizeof(*pairs), by_name);
	for (size_t i = 1; i < count; i++) {
		if (by_name(&pairs[i - 1], &pairs[i]))
			continue;
		pairs[i - 1].ordinal = pairs[i - 1].ordinal ?: 1;
		pairs[i].ordinal = pairs[i - 1].ordinal + 1;
	}
}

static bool is_picked(const struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++)
		if (!job->processes[i].is_picked)
			return false;
	return true;
}

/* 0 if it is not known. */
static uint32_t launched_ranks(const struct job *job)
{
	uint32_t size = 0;

	for (size_t i = 0; i < job->process_count; i++)
		size = MAX(size, job->processes[i].job_size);
	return size;
}

static void tell_of_loners(struct comparison *comparison, enum side side,
			   const struct process **loners)
{
	const enum side other = other_side(side);
	const struct job *own = comparison->runs[side].job, *others = comparison->runs[other].job;
	const bool has_sizes = launched_ranks(own) && launched_ranks(others);
	const bool is_resized = has_sizes && launched_ranks(own) != launched_ranks(others);
	struct change change = { .topic = TOPIC_PROCESSES, .side = side, .processes = loners };
	bool are_namesakes = true, lacks_rank = false;
	struct phrase who;

	for (size_t i = 0; i < comparison->pair_count; i++) {
		const struct process_pair *pair = &comparison->pairs[i];

		if (pair->processes[other])
			continue;
		loners[change.process_count++] = pair->processes[side];
		are_namesakes &= pair->ordinal && pair->processes[side]->rank >= 0;
		lacks_rank |= !pair->ordinal && pair->processes[side]->rank >= 0;
	}
	if (!change.process_count)
		return;
	who = name_processes(loners, change.process_count);
	/* The rank ran, so it is its file that is missing, and not its traffic. */
	comparison->is_excerpt |= lacks_rank && has_sizes && !is_resized;
	if (is_picked(others) || others->skipped_count) {
		comparison->is_excerpt = true;
		warn(&comparison->notes, "%s has no results of %s%s", side_name(other), who.text,
		     others->skipped_count ? ""
					   : "; a rule without rank= or host= would give them");
		if (!is_resized)
			return;
	}
	if (is_resized)
		add_change(comparison, change, "%s has %s ranks, and %s has %s", side_name(side),
			   as_count(launched_ranks(own)).text, side_name(other),
			   as_count(launched_ranks(others)).text);
	else if (are_namesakes)
		add_change(comparison, change, "%s has more processes as %s", side_name(side),
			   who.text);
	else
		add_change(comparison, change, "only %s has results of %s", side_name(side),
			   who.text);
}

void pair_processes(struct comparison *comparison)
{
	const size_t all = comparison->runs[SIDE_A].job->process_count +
			   comparison->runs[SIDE_B].job->process_count;
	struct candidate *list = comparison_allocate(comparison, all, sizeof(*list));
	const struct process **loners =
		(const struct process **)comparison_allocate(comparison, all, sizeof(void *));
	size_t count = 0;

	comparison->pairs = comparison_allocate(comparison, all, sizeof(*comparison->pairs));
	if (list && loners && comparison->pairs) {
		for_each_side(side)
			count += list_candidates(list + count, comparison->runs[side].job, side);
		count = pair_alike(comparison, list, count, by_rank_and_program);
		/* The program may have another name, and two single files are meant as a pair. */
		count = pair_alike(comparison, list, count, all == 2 ? all_alike : by_rank);
		for (size_t i = 0; i < count; i++)
			comparison->pairs[comparison->pair_count++].processes[list[i].side] =
				list[i].process;
		number_namesakes(comparison->pairs, comparison->pair_count);
		for_each_side(side)
			tell_of_loners(comparison, side, loners);
	}
	heap_free(list);
	heap_free((void *)loners);
}
