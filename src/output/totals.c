#include "output/totals.h"

#include <string.h>

#include "base/heap.h"
#include "results/reader/array.h"

struct op_of_process {
	const struct process_op *op;
	const struct process *process;
};

bool op_moves_data(const struct process_op *op)
{
	return op->info && op->info->family <= FAMILY_collective;
}

bool op_is_receive(const struct process_op *op)
{
	return op->info && (op->info->traits & OP_RECV);
}

static int compare_ops_of_processes(const void *left, const void *right)
{
	const struct op_of_process *a = left, *b = right;
	const int order = compare_ops(a->op, b->op);

	return order ? order : COMPARE(a->process, b->process);
}

static void add_to_total(struct op_total *total, const struct op_of_process *part)
{
	const uint64_t ok = part->op->outcomes.ok;

	outcomes_add(&total->outcomes, &part->op->outcomes);
	for (uint32_t i = 0; i < part->op->size_count; i++)
		total->sizes[i] += part->op->sizes[i];
	if (!total->caller_count || ok < total->fewest)
		total->fewest = ok;
	if (!total->caller_count || ok > total->most) {
		total->most = ok;
		total->busiest = part->process;
	}
	total->op = part->op;
	total->caller_count++;
}

bool total_ops(const struct job *job, struct op_totals *totals)
{
	struct op_total *total = NULL;
	struct op_of_process *parts;
	size_t count = 0;

	*totals = (struct op_totals){ 0 };
	for (size_t i = 0; i < job->process_count; i++)
		count += job->processes[i].op_count;
	parts = heap_allocate(count + 1, sizeof(*parts));
	if (!parts)
		return false;
	count = 0;
	for (size_t i = 0; i < job->process_count; i++)
		for (size_t j = 0; j < job->processes[i].op_count; j++)
			parts[count++] = (struct op_of_process){ &job->processes[i].ops[j],
								 &job->processes[i] };
	array_sort(parts, count, sizeof(*parts), compare_ops_of_processes);
	for (size_t i = 0; i < count; i++) {
		if (!total || compare_ops(total->op, parts[i].op) != 0)
			total = ARRAY_APPEND(totals->items, totals->count);
		if (!total)
			break;
		add_to_total(total, &parts[i]);
	}
	for (size_t i = 0; i < totals->count; i++)
		if (totals->items[i].caller_count < job->process_count)
			totals->items[i].fewest = 0;
	heap_free(parts);
	return total || !count;
}

/* An op that only a newer lfi knows may well move data. */
static bool stays_unfolded(const struct op_total *total)
{
	const struct op_info *info = total->op->info;

	return !info || info->family <= FAMILY_cntr || total->outcomes.injected;
}

void fold_setup_ops(struct op_totals *totals)
{
	bool any_stays = false;

	for (size_t i = 0; i < totals->count; i++)
		any_stays |= stays_unfolded(&totals->items[i]);
	for (size_t i = 0; any_stays && i < totals->count; i++)
		totals->items[i].is_folded = !stays_unfolded(&totals->items[i]);
}

struct outcomes total_folded(const struct op_totals *totals, enum op op)
{
	struct outcomes sum = { 0 };

	for (size_t i = 0; i < totals->count; i++)
		if (totals->items[i].is_folded && totals->items[i].op->info == &op_infos[op])
			outcomes_add(&sum, &totals->items[i].outcomes);
	return sum;
}

static int compare_latencies(const void *left, const void *right)
{
	const struct process_latency *a = left, *b = right;
	const int order = compare_channels(&a->channel, &b->channel);

	return order ? order : strcmp(a->op, b->op);
}

bool total_latencies(const struct job *job, struct latency_totals *totals)
{
	struct process_latency *parts, *total = NULL;
	bool complete = true;
	size_t count = 0;

	*totals = (struct latency_totals){ 0 };
	for (size_t i = 0; i < job->process_count; i++)
		count += job->processes[i].latency_count;
	parts = heap_allocate(count + 1, sizeof(*parts));
	if (!parts)
		return false;
	count = 0;
	for (size_t i = 0; i < job->process_count; i++)
		for (size_t j = 0; j < job->processes[i].latency_count; j++)
			parts[count++] = job->processes[i].latencies[j];
	array_sort(parts, count, sizeof(*parts), compare_latencies);
	for (size_t i = 0; complete && i < count; i++) {
		if (!total || compare_latencies(total, &parts[i]) != 0)
			total = ARRAY_APPEND(totals->items, totals->count);
		if (total) {
			total->op = parts[i].op;
			total->channel = parts[i].channel;
		}
		complete = total && times_add(&total->times, &parts[i].times);
	}
	heap_free(parts);
	return complete;
}

void latency_totals_free(struct latency_totals *totals)
{
	for (size_t i = 0; i < totals->count; i++)
		times_free(&totals->items[i].times);
	heap_free(totals->items);
}
