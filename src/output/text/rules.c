/* How often each rule matched and fired, and the delays that it achieved. */
#include "output/text/table.h"
#include "results/layout.h"

static void print_delays(struct page *page)
{
	struct text_table table = { .page = page,
				    .heading = "Delays, as asked and as achieved",
				    .columns = { { "rule", COLUMN_NAME },
						 { "delays", COLUMN_NUMBER },
						 { "asked", COLUMN_NUMBER },
						 { "then set to", COLUMN_NUMBER },
						 { "mean", COLUMN_NUMBER },
						 { "p50", COLUMN_NUMBER },
						 { "p99", COLUMN_NUMBER },
						 { "max", COLUMN_NUMBER } } };

	for (size_t i = 0; i < page->job->rule_count; i++) {
		const struct job_rule *rule = page->job->rules[i];
		const struct times *achieved = &rule->delays.achieved;

		if (achieved->count)
			TABLE_ROW(&table, rule->name, as_count(achieved->count).text,
				  as_duration(rule->delays.asked_ns).text,
				  rule->delays.was_set ? as_duration(rule->delays.set_ns).text
						       : NULL,
				  as_duration(times_mean(achieved)).text,
				  as_duration(times_percentile(achieved, 50)).text,
				  as_duration(times_percentile(achieved, 99)).text,
				  as_duration(achieved->max_ns).text);
	}
	table_finish(&table);
}

void print_rules(struct page *page)
{
	const struct job *job = page->job;
	struct text_table table = { .page = page,
				    .heading = "Rules",
				    .columns = { { "rule", COLUMN_NAME },
						 { "actions", COLUMN_NAME },
						 { "processes", COLUMN_NUMBER },
						 { "matched", COLUMN_NUMBER },
						 { "fired", COLUMN_NUMBER },
						 { "as written", COLUMN_NAME } } };

	for (size_t i = 0; i < job->rule_count; i++) {
		const struct job_rule *rule = job->rules[i];
		const bool is_counted = !(rule->flags & RULE_UNCOUNTED);

		/* The warnings name those that apply to no process. */
		if (!rule->process_count && !page->options.all)
			continue;
		TABLE_ROW(&table, rule->name, rule->actions,
			  job->process_count > 1 ? as_count(rule->process_count).text : NULL,
			  is_counted ? as_count(rule->matched).text : "-",
			  is_counted ? as_count(rule->fired).text : "-",
			  page->markup ? rule->keys : NULL);
	}
	table_finish(&table);
	print_delays(page);
}
