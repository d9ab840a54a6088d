#include "results/reader/draft.h"

#include <string.h>
#include <sys/param.h>

#include "base/heap.h"
#include "results/reader/array.h"
#include "results/reader/failures.h"
#include "results/reader/set.h"

static int compare_draft_ops(const void *left, const void *right)
{
	const struct draft_op *a = left, *b = right;

	return a->channel != b->channel ? COMPARE(a->channel, b->channel)
					: COMPARE(a->number, b->number);
}

struct draft_op *draft_find_op(const struct process_draft *draft, uint32_t channel, uint32_t number)
{
	const struct draft_op key = { .channel = channel, .number = number };

	return set_find(draft->op_set, &key, compare_draft_ops);
}

struct draft_op *draft_add_op(struct process_draft *draft, uint32_t channel, uint32_t number,
			      const char *name)
{
	const struct draft_op new = { .channel = channel,
				      .number = number,
				      .name = job_string(draft->job, name) };
	struct draft_op *op =
		new.name ? set_add(&draft->op_set, &new, sizeof(new), compare_draft_ops) : NULL;
	struct draft_op **added = op ? ARRAY_APPEND(draft->ops, draft->op_count) : NULL;

	if (!added)
		return NULL;
	*added = op;
	return op;
}

static bool commit_op(struct process_draft *draft, const struct draft_op *op)
{
	uint32_t size_count = op->has_size ? SIZE_BUCKETS : 0;
	struct process_op *added;

	if (!op->outcomes.ok && !op->outcomes.again && !op->outcomes.errors)
		return true;
	added = ARRAY_APPEND(draft->process.ops, draft->process.op_count);
	if (!added)
		return false;
	while (size_count && !op->sizes[size_count - 1])
		size_count--;
	*added = (struct process_op){ .name = op->name,
				      .info = op_info_named(op->name, op->number),
				      .channel = draft->channels[op->channel],
				      .outcomes = op->outcomes,
				      .size_count = size_count };
	if (!size_count)
		return true;
	added->sizes = heap_copy(op->sizes, size_count * sizeof(uint64_t));
	return added->sizes;
}

static int compare_coverage(const void *left, const void *right)
{
	const struct draft_coverage *a = left, *b = right;

	if (a->rule != b->rule)
		return COMPARE(a->rule, b->rule);
	return a->channel != b->channel ? COMPARE(a->channel, b->channel)
					: COMPARE(a->word, b->word);
}

/* An op counts once for a rule, however many chunks say that the rule covers it. */
static void apply_coverage(struct process_draft *draft)
{
	uint64_t seen = 0, called[4] = { 0 };

	/* A rule may cover every op, of which few were called: look up only those that may be. */
	for (size_t i = 0; i < draft->op_count; i++)
		called[draft->ops[i]->number / 64 % ARRAY_SIZE(called)] |=
			BIT(draft->ops[i]->number % 64);
	array_sort(draft->coverage, draft->coverage_count, sizeof(struct draft_coverage),
		   compare_coverage);
	for (size_t i = 0; i < draft->coverage_count; i++) {
		const struct draft_coverage *mask = &draft->coverage[i];

		if (i && compare_coverage(mask - 1, mask) != 0)
			seen = 0;
		for (uint64_t bits = mask->bits & ~seen & called[mask->word % ARRAY_SIZE(called)];
		     bits; bits &= bits - 1) {
			const uint32_t number = mask->word * 64 + (uint32_t)__builtin_ctzll(bits);
			const struct draft_op *op = draft_find_op(draft, mask->channel, number);

			if (op)
				outcomes_add(&draft->rules[mask->rule].covered, &op->outcomes);
		}
		seen |= mask->bits;
	}
}

static bool commit_rule(struct process_draft *draft, struct draft_rule *rule)
{
	const struct rule_chunk *tickets = &rule->chunk;
	const uint64_t covered = rule->covered.ok + rule->covered.errors;
	struct job_rule *total = job_rule(draft->job, rule->name, rule->place, rule->actions);
	struct process_rule *added;

	if (!total)
		return false;
	total->flags |=
		tickets->flags & (RULE_PICKS_PROVIDER | RULE_PICKS_DOMAIN | RULE_ONLY_MEMORY);
	if (!(tickets->flags & RULE_APPLIES))
		return true;
	if (!total->keys && *rule->keys && !(total->keys = job_string(draft->job, rule->keys)))
		return false;
	total->flags |= tickets->flags;
	total->reached |= tickets->issued || covered || rule->covered.again;
	total->was_armed |= !tickets->disarmed || tickets->switched;
	added = ARRAY_APPEND(draft->process.rules, draft->process.rule_count);
	if (!added)
		return false;
	added->rule = total;
	added->matched = covered + less_or_zero(tickets->issued,
						tickets->spare_quiet + tickets->spare_firing);
	added->fired = covered + less_or_zero(tickets->issued_firing, tickets->spare_firing);
	added->undelivered = MIN(tickets->undelivered, added->fired);
	memcpy(added->misses, tickets->misses, sizeof(added->misses));
	added->signal = tickets->signal;
	added->first_fired_ns = tickets->first_fired_ns;
	added->last_fired_ns = tickets->last_fired_ns;
	added->tuning = tickets->tuning;
	added->armed = !tickets->disarmed;
	added->offset = rule->offset;
	added->delays = rule->delays;
	added->delays.set_ns = tickets->tuning.time_ns;
	added->delays.was_set =
		(tickets->flags & RULE_DELAYS) && tickets->tuning.time_ns != rule->delays.asked_ns;
	added->link = rule->link;
	added->origin = rule->origin;
	rule->delays = (struct delays){ 0 };
	rule->origin = (struct origin){ 0 };
	return true;
}

uint32_t draft_first_channel_like(const struct process_draft *draft, uint32_t channel)
{
	uint32_t first = 0;

	while (compare_channels(&draft->channels[first], &draft->channels[channel]))
		first++;
	return first;
}

/* Coverage tells the domains apart, and so must have been applied. */
static bool merge_domains(struct process_draft *draft)
{
	for (size_t i = 0; i < draft->op_count; i++) {
		struct draft_op *op = draft->ops[i], *sum;
		const uint32_t first = draft_first_channel_like(draft, op->channel);

		if (first == op->channel)
			continue;
		sum = draft_find_op(draft, first, op->number)
			      ?: draft_add_op(draft, first, op->number, op->name);
		if (!sum)
			return false;
		sum->has_size |= op->has_size;
		outcomes_add(&sum->outcomes, &op->outcomes);
		for (size_t bucket = 0; bucket < SIZE_BUCKETS; bucket++)
			sum->sizes[bucket] += op->sizes[bucket];
		op->outcomes = (struct outcomes){ 0 };
	}
	return true;
}

static int compare_process_ops(const void *a, const void *b)
{
	return compare_ops(a, b);
}

bool draft_commit(struct process_draft *draft)
{
	struct process *added;

	apply_coverage(draft);
	if (!merge_domains(draft))
		return false;
	for (size_t i = 0; i < draft->op_count; i++)
		if (!commit_op(draft, draft->ops[i]))
			return false;
	array_sort(draft->process.ops, draft->process.op_count, sizeof(struct process_op),
		   compare_process_ops);
	if (!process_judge_errors(&draft->process))
		return false;
	for (size_t i = 0; i < draft->rule_count; i++)
		if (!commit_rule(draft, &draft->rules[i]))
			return false;
	for (size_t i = 0; i < draft->channel_count; i++)
		if (!job_note_channel(draft->job, draft->channels[i]))
			return false;
	added = ARRAY_APPEND(draft->job->processes, draft->job->process_count);
	if (!added)
		return false;
	*added = draft->process;
	draft->process = (struct process){ 0 };
	return true;
}

void draft_free(struct process_draft *draft)
{
	process_free(&draft->process);
	for (size_t i = 0; i < draft->rule_count; i++) {
		heap_free(draft->rules[i].name);
		times_free(&draft->rules[i].delays.achieved);
		heap_free(draft->rules[i].origin.frames);
	}
	heap_free(draft->rules);
	heap_free(draft->channels);
	heap_free(draft->coverage);
	heap_free((void *)draft->ops);
	set_free(draft->op_set);
}
