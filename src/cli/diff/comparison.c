#include "cli/diff/comparison.h"

#include <stdio.h>

#include "output/text/who.h"
#include "output/totals.h"
#include "output/verdict/verdict.h"

void *comparison_allocate(struct comparison *comparison, size_t count, size_t size)
{
	void *memory = heap_allocate(count ?: 1, size);

	comparison->out_of_memory |= !memory;
	return memory;
}

void add_change(struct comparison *comparison, struct change change, const char *format, ...)
{
	struct change *added = ARRAY_APPEND(comparison->changes, comparison->change_count);
	va_list arguments;

	comparison->out_of_memory |= !added;
	if (!added)
		return;
	*added = change;
	va_start(arguments, format);
	added->sentence = heap_format(format, arguments);
	va_end(arguments);
	added->processes = NULL;
	if (change.process_count)
		added->processes = (const struct process *const *)heap_copy(
			(const void *)change.processes, change.process_count * sizeof(void *));
	comparison->out_of_memory |=
		!added->sentence || (change.process_count && !added->processes);
}

bool has_change(const struct comparison *comparison, enum topic topic)
{
	for (size_t i = 0; i < comparison->change_count; i++)
		if (comparison->changes[i].topic == topic)
			return true;
	return false;
}

static void run_free(struct diff_run *run)
{
	verdict_free(&run->verdict);
	waiting_totals_free(&run->waiting);
	heap_free(run->processes.items);
	error_totals_free(&run->errors);
	finding_totals_free(&run->findings);
}

void comparison_free(struct comparison *comparison)
{
	for_each_side(side)
		run_free(&comparison->runs[side]);
	for (size_t i = 0; i < comparison->change_count; i++) {
		heap_free(comparison->changes[i].sentence);
		heap_free((void *)comparison->changes[i].processes);
	}
	for (size_t i = 0; i < comparison->setting_count; i++) {
		heap_free(comparison->settings[i].name);
		for_each_side(side)
			heap_free(comparison->settings[i].values[side]);
	}
	heap_free(comparison->changes);
	heap_free(comparison->settings);
	heap_free(comparison->pairs);
	heap_free(comparison->sites);
	warnings_free(&comparison->notes);
	tally_free(&comparison->ops);
	tally_free(&comparison->sizes);
	tally_free(&comparison->errors);
	tally_free(&comparison->findings);
	tally_free(&comparison->faults);
}

struct phrase name_processes(const struct process *const *processes, size_t count)
{
	struct phrase phrase = { "" };

	if (count == 1 && processes[0]->rank < 0)
		snprintf(phrase.text, sizeof(phrase.text), "%s (pid %d)", processes[0]->program,
			 processes[0]->pid);
	else
		text_add_processes(&TEXT_IN(phrase.text), processes, count);
	return phrase;
}

struct phrase name_pair(const struct process_pair *pair)
{
	const struct process *process = either_process(pair);
	struct phrase phrase = { "" };
	struct text text = TEXT_IN(phrase.text);

	text_add(&text, process->rank < 0 ? process->program : process_label(process).text);
	if (pair->ordinal) {
		text_add(&text, " #");
		text_add_decimal(&text, pair->ordinal);
	}
	return phrase;
}

struct phrase name_place(const struct site_pair *pair)
{
	const struct call_site *a = pair->sites[SIDE_A], *b = pair->sites[SIDE_B];
	const enum side side = b && (b->function || !a || !a->function) ? SIDE_B : SIDE_A;
	struct phrase phrase = { "" };
	struct text text = TEXT_IN(phrase.text);

	text_add(&text, pair->sites[side] ? pair->sites[side]->place : "");
	if (pair->site_counts[side] > 1) {
		text_add(&text, " and ");
		text_add_decimal(&text, pair->site_counts[side] - 1);
		text_add(&text, " more");
	} else if (a && b && a->source && b->source && strcmp(a->source, b->source) != 0) {
		text_add(&text, ", was ");
		text_add(&text, a->source);
	}
	return phrase;
}

struct label as_change(const uint64_t values[SIDE_COUNT])
{
	const double ratio = share_of(values[SIDE_B], values[SIDE_A]);
	struct label label = { "" };
	struct text text = TEXT_IN(label.text);

	if (ratio >= 2) {
		snprintf(label.text, sizeof(label.text), "x%.*f", ratio < 10, ratio);
	} else if (values[SIDE_A] && are_apart(values, 0.01, 1)) {
		text_add(&text, ratio > 1 ? "+" : "-");
		text_add(&text, as_share(share_of(gap_of(values), values[SIDE_A])).text);
	}
	return label;
}

bool job_is_old(const struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++)
		if (job->processes[i].setup.lineage.job_name)
			return false;
	return true;
}

/* Rules that take in the opening of a domain select every op; those that take in both ends of a
 * transfer, its whole family. */
bool job_would_count(const struct job *job, const struct op_info *op)
{
	bool has_receive = false, has_transmit = false;

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		for (const struct process_op *own = process->ops;
		     own < ARRAY_END(process->ops, process->op_count); own++) {
			if (!own->info)
				continue;
			if (own->info == op ||
			    (own->info->traits & OP_OPENS && own->info->family == FAMILY_setup))
				return true;
			if (op && own->info->family == op->family)
				*(op_is_receive(own) ? &has_receive : &has_transmit) = true;
		}
	}
	return has_receive && has_transmit;
}
