#include "cli/top/rates.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cli/symbols/symbols.h"
#include "output/totals.h"
#include "results/reader/array.h"
#include "results/reader/finish.h"
#include "results/reader/read.h"

/* A new file may get the inode of one that was removed. */
static int compare_identities(const void *left, const void *right)
{
	const struct process *a = *(const struct process *const *)left;
	const struct process *b = *(const struct process *const *)right;

	if (a->inode != b->inode)
		return COMPARE(a->inode, b->inode);
	return COMPARE(a->opened_ns, b->opened_ns);
}

void samples_take(struct samples *samples, const char *path)
{
	const uint64_t now = clock_monotonic();

	job_free(&samples->before);
	samples->before = samples->now;
	samples->now = (struct job){ .locate = symbols_locate };
	job_read_path(&samples->now, path);
	job_finish(&samples->now);
	samples->interval_ns = samples->taken_ns ? now - samples->taken_ns : 0;
	samples->taken_ns = now;
}

void samples_free(struct samples *samples)
{
	job_free(&samples->before);
	job_free(&samples->now);
}

static struct outcomes sum_op(const struct process_op *ops, size_t count, const char *name)
{
	struct outcomes sum = { 0 };

	for (size_t i = 0; i < count; i++)
		if (strcmp(ops[i].name, name) == 0)
			outcomes_add(&sum, &ops[i].outcomes);
	return sum;
}

static bool is_first_of_name(const struct process *process, const struct process_op *op)
{
	for (const struct process_op *other = process->ops; other < op; other++)
		if (other->name == op->name)
			return false;
	return true;
}

/* Rounded up, so that a trickle does not look like a standstill. */
static uint64_t per_second(uint64_t now, uint64_t before, uint64_t interval_ns)
{
	const double rate = (double)less_or_zero(now, before) * NS_PER_S / (double)interval_ns;

	if (rate >= (double)UINT64_MAX)
		return UINT64_MAX;
	return rate > 0 && rate < 1 ? 1 : (uint64_t)(rate + 0.5);
}

static void set_rate(struct op_rate *rate, const struct process *earlier, uint64_t interval_ns)
{
	const struct outcomes before =
		earlier ? sum_op(earlier->ops, earlier->op_count, rate->op->name)
			: (struct outcomes){ 0 };

	rate->per_second.ok = per_second(rate->total.ok, before.ok, interval_ns);
	rate->per_second.again = per_second(rate->total.again, before.again, interval_ns);
	if (!op_is_receive(rate->op))
		rate->per_second.bytes = per_second(rate->total.bytes, before.bytes, interval_ns);
}

static bool add_rates(struct op_rates *rates, const struct process *process,
		      const struct process *earlier, uint64_t interval_ns)
{
	for (size_t i = 0; i < process->op_count; i++) {
		const struct process_op *op = &process->ops[i];
		struct op_rate *rate;

		if (!is_first_of_name(process, op))
			continue;
		rate = ARRAY_APPEND(rates->items, rates->count);
		if (!rate)
			return false;
		rate->process = process;
		rate->op = op;
		rate->total = sum_op(process->ops, process->op_count, op->name);
		if (interval_ns && process->state == PROCESS_RUNNING)
			set_rate(rate, earlier, interval_ns);
	}
	return true;
}

bool samples_rates(const struct samples *samples, struct op_rates *rates)
{
	const size_t count = samples->before.process_count;
	const struct process **earlier = calloc(count + 1, sizeof(*earlier));
	bool complete = earlier;

	*rates = (struct op_rates){ 0 };
	for (size_t i = 0; complete && i < count; i++)
		earlier[i] = &samples->before.processes[i];
	if (complete)
		array_sort(earlier, count, sizeof(*earlier), compare_identities);
	for (size_t i = 0; complete && i < samples->now.process_count; i++) {
		const struct process *process = &samples->now.processes[i];
		const struct process **found =
			bsearch(&process, earlier, count, sizeof(*earlier), compare_identities);

		complete = add_rates(rates, process, found ? *found : NULL, samples->interval_ns);
	}
	free(earlier);
	return complete;
}
