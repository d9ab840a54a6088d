#include "cli/diff/steps.h"

#include "output/text/who.h"
#include "results/layout.h"

/* Those that the other notes do not speak of. */
static const char *const costly_actions[] = { "validate", "log", "record", "track", "hook" };

static void add_time(struct text *text, const char *key, uint64_t ns)
{
	text_add(text, ns ? key : "");
	text_add(text, ns ? as_duration(ns).text : "");
}

/* "delay of 5 ms". A rule's name is mostly its place, which says nothing across runs. */
static void add_fault(struct text *text, const struct job_rule *rule)
{
	for (size_t i = 0; i < ARRAY_SIZE(fault_actions); i++) {
		if (strstr(rule->actions, fault_actions[i])) {
			text_add(text, text->length ? "," : "");
			text_add(text, fault_actions[i]);
		}
	}
	if (!text->length)
		return;
	if (strstr(rule->actions, "delay"))
		add_time(text, " of ", rule->tuning.time_ns ?: rule->delays.asked_ns);
	add_time(text, " with latency ", rule->tuning.latency_ns);
	add_time(text, ", jitter ", rule->tuning.jitter_ns);
	text_add(text, rule->tuning.rate ? " at " : "");
	text_add(text, rule->tuning.rate ? as_bit_rate(rule->tuning.rate).text : "");
	text_add(text, rule->tuning.down ? ", down" : "");
}

/* Those that it applies to, since chance may decide in which it fires. */
static void add_ranks(struct text *text, const struct job *job, const struct job_rule *rule,
		      const struct process **list)
{
	size_t count = 0;
	bool is_all = true;

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];
		size_t place = 0;

		while (place < process->rule_count && process->rules[place].rule != rule)
			place++;
		is_all &= place < process->rule_count && !process->is_picked;
		if (place < process->rule_count && process->rank >= 0)
			list[count++] = process;
	}
	if (count && !is_all) {
		text_add(text, " in ");
		text_add_processes(text, list, count);
	}
}

static void tally_faults(struct comparison *comparison, enum side side)
{
	const struct job *job = comparison->runs[side].job;
	const struct process **list = (const struct process **)comparison_allocate(
		comparison, job->process_count, sizeof(void *));

	for (size_t i = 0; list && i < job->rule_count; i++) {
		const struct job_rule *rule = job->rules[i];
		char buffer[256];
		struct text name = TEXT_IN(buffer);

		add_fault(&name, rule);
		if (!name.length || !rule->process_count)
			continue;
		add_ranks(&name, job, rule, list);
		comparison->out_of_memory |= !tally_add(&comparison->faults, text_string(&name),
							side, rule, rule->fired);
	}
	heap_free((void *)list);
}

static void compare_fault(struct comparison *comparison, const struct tally_row *row)
{
	const enum side side = larger_side(row->counts), other = other_side(side);
	const struct job_rule *rule = row->subjects[side];
	const struct change change = { .topic = TOPIC_FAULT, .side = side, .weight = side };

	if (!row->counts[side])
		return;
	if (!row->counts[other])
		add_change(comparison, change,
			   "only %s has the injected fault '%s': rule '%s' fired %s time%s",
			   side_name(side), row->name, rule->name, as_count(row->counts[side]).text,
			   plural(row->counts[side], "s"));
	else if (are_apart(row->counts, REPEAT_SHARE, REPEAT_LEAST))
		add_change(comparison, change,
			   "the injected fault '%s' fired %s times in %s, against %s in %s",
			   row->name, as_count(row->counts[side]).text, side_name(side),
			   as_count(row->counts[other]).text, side_name(other));
}

static void note_costs(struct comparison *comparison, enum side side)
{
	char buffer[128];
	struct text names = TEXT_IN(buffer);

	for (size_t i = 0; i < ARRAY_SIZE(costly_actions); i++) {
		if (job_has_action(comparison->runs[side].job, costly_actions[i]) &&
		    !job_has_action(comparison->runs[other_side(side)].job, costly_actions[i])) {
			text_add(&names, names.length ? "," : "");
			text_add(&names, costly_actions[i]);
		}
	}
	if (names.length)
		warn(&comparison->notes, "only %s ran under `%s`, which takes time too",
		     side_name(side), text_string(&names));
}

void compare_rules(struct comparison *comparison)
{
	for_each_side(side) {
		tally_faults(comparison, side);
		note_costs(comparison, side);
	}
	for (size_t i = 0; i < comparison->faults.count; i++)
		compare_fault(comparison, &comparison->faults.rows[i]);
}
