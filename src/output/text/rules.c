/* How often each rule matched and fired. */
#include "output/text/table.h"
#include "results/layout.h"

void print_rules(struct page *page)
{
	const struct job *job = page->job;
	struct text_table table = { .page = page,
				    .heading = "Rules",
				    .columns = { { "rule", COLUMN_NAME },
						 { "actions", COLUMN_NAME },
						 { "processes", COLUMN_NUMBER },
						 { "matched", COLUMN_NUMBER },
						 { "fired", COLUMN_NUMBER } } };

	for (size_t i = 0; i < job->rule_count; i++) {
		const struct job_rule *rule = job->rules[i];
		const bool is_counted = !(rule->flags & RULE_UNCOUNTED);

		/* The warnings name those that apply to no process. */
		if (!rule->process_count && !page->options.all)
			continue;
		TABLE_ROW(&table, rule->name, rule->actions,
			  job->process_count > 1 ? as_count(rule->process_count).text : NULL,
			  is_counted ? as_count(rule->matched).text : "-",
			  is_counted ? as_count(rule->fired).text : "-");
	}
	table_finish(&table);
}
