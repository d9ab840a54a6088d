#include "output/text/totals.h"

#include "base/heap.h"
#include "results/reader/array.h"

struct share {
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

static int compare_shares(const void *left, const void *right)
{
	const struct share *a = left, *b = right;
	const int order = compare_ops(a->op, b->op);

	return order ? order : COMPARE(a->process, b->process);
}

static void add_share(struct op_total *total, const struct share *share)
{
	const uint64_t ok = share->op->outcomes.ok;

	outcomes_add(&total->outcomes, &share->op->outcomes);
	for (uint32_t i = 0; i < share->op->size_count; i++)
		total->sizes[i] += share->op->sizes[i];
	if (!total->caller_count || ok < total->fewest)
		total->fewest = ok;
	if (!total->caller_count || ok > total->most) {
		total->most = ok;
		total->busiest = share->process;
	}
	total->op = share->op;
	total->caller_count++;
}

struct op_totals total_ops(struct page *page)
{
	const struct job *job = page->job;
	struct op_totals totals = { 0 };
	struct op_total *total = NULL;
	struct share *shares;
	size_t count = 0;

	for (size_t i = 0; i < job->process_count; i++)
		count += job->processes[i].op_count;
	shares = page_allocate(page, count, sizeof(*shares));
	if (!shares)
		return totals;
	count = 0;
	for (size_t i = 0; i < job->process_count; i++)
		for (size_t j = 0; j < job->processes[i].op_count; j++)
			shares[count++] =
				(struct share){ &job->processes[i].ops[j], &job->processes[i] };
	array_sort(shares, count, sizeof(*shares), compare_shares);
	for (size_t i = 0; i < count; i++) {
		if (!total || compare_ops(total->op, shares[i].op) != 0)
			total = ARRAY_APPEND(totals.items, totals.count);
		if (!total) {
			page->out_of_memory = true;
			break;
		}
		add_share(total, &shares[i]);
	}
	for (size_t i = 0; i < totals.count; i++)
		if (totals.items[i].caller_count < job->process_count)
			totals.items[i].fewest = 0;
	heap_free(shares);
	return totals;
}
