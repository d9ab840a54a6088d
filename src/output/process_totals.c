#include "output/process_totals.h"

#include "base/heap.h"
#include "output/totals.h"
#include "results/reader/array.h"

#define MARKED_PER_STATE 4
#define MARKED_PER_EXTREME 2

struct ranked {
	uint64_t value;
	struct process_total *total;
};

/* Errors and faults count for every op, but the rest only for data ops: empty polls would swamp the
 * retries. */
static struct process_total measure_process(const struct process *process)
{
	struct process_total total = { .process = process };

	for (size_t i = 0; i < process->op_count; i++) {
		const struct outcomes *outcomes = &process->ops[i].outcomes;

		if (op_moves_data(&process->ops[i])) {
			total.measures[MEASURE_OK] += outcomes->ok;
			if (!op_is_receive(&process->ops[i]))
				total.measures[MEASURE_BYTES] += outcomes->bytes;
			total.measures[MEASURE_AGAIN] += outcomes->again;
		}
		total.measures[MEASURE_ERRORS] += outcomes->failures;
		total.measures[MEASURE_INJECTED] += outcomes->injected;
	}
	return total;
}

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	return a->value != b->value ? COMPARE(a->value, b->value) : COMPARE(a->total, b->total);
}

/* By more than a quarter. */
static bool is_far_from(uint64_t value, uint64_t median)
{
	return (value > median ? value - median : median - value) > median / 4;
}

static void mark_extremes(struct process_totals *totals, enum measure measure, struct ranked *order)
{
	const size_t count = totals->count;

	for (size_t i = 0; i < count; i++)
		order[i] = (struct ranked){ totals->items[i].measures[measure], &totals->items[i] };
	array_sort(order, count, sizeof(*order), compare_ranked);
	totals->medians[measure] = order[count / 2].value;
	for (size_t i = 0; i < count; i++)
		if ((i < MARKED_PER_EXTREME || i >= count - MARKED_PER_EXTREME) &&
		    is_far_from(order[i].value, totals->medians[measure]))
			order[i].total->stands_out = true;
}

bool mark_outliers(struct process_totals *totals)
{
	struct ranked *order = heap_allocate(totals->count + 1, sizeof(*order));
	size_t in_state[PROCESS_STATE_COUNT] = { 0 };

	if (!order)
		return false;
	for (enum measure measure = 0; totals->count && measure < MEASURE_COUNT; measure++)
		mark_extremes(totals, measure, order);
	heap_free(order);
	for (size_t i = 0; i < totals->count; i++) {
		const enum process_state state = totals->items[i].process->state;

		if (in_state[state]++ < (state == PROCESS_EXITED ? 1 : MARKED_PER_STATE))
			totals->items[i].stands_out = true;
	}
	return true;
}

bool total_processes(const struct job *job, struct process_totals *totals)
{
	*totals = (struct process_totals){ 0 };
	totals->items = heap_allocate(job->process_count + 1, sizeof(*totals->items));
	if (!totals->items)
		return false;
	totals->count = job->process_count;
	for (size_t i = 0; i < totals->count; i++)
		totals->items[i] = measure_process(&job->processes[i]);
	return true;
}
