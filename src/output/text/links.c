/* What each link was asked for and achieved, and what became of the transmits that it kept. */
#include "output/text/table.h"

#define BITS_PER_KIB 8192
#define BITS_PER_MBIT 1000000

static bool has_link(const struct job_rule *rule)
{
	return (rule->flags & RULE_LINKS) && rule->process_count;
}

/* In the unit in which the rule seems to have given @asked. */
static struct label rate_like(uint64_t rate, uint64_t asked)
{
	return asked % BITS_PER_KIB == 0 && asked % BITS_PER_MBIT ? as_byte_rate(rate / 8)
								  : as_bit_rate(rate);
}

static void add_achievement(struct text_table *table, const struct job_rule *rule)
{
	const struct link_chunk *link = &rule->link;
	const uint64_t asked = link_asked_rate(link, &rule->tuning);
	const uint64_t achieved = link_achieved_rate(link);

	TABLE_ROW(table, rule->name, as_count(rule->fired).text,
		  as_duration(link_asked_latency(link, &rule->tuning)).text,
		  link->timed ? as_duration(link_mean_latency(link)).text : "-",
		  link->timed ? as_duration(link->max_ns).text : "-",
		  asked ? rate_like(asked, asked).text : NULL,
		  achieved ? rate_like(achieved, asked).text : NULL);
}

static void print_achievements(struct page *page)
{
	struct text_table table = { .page = page,
				    .heading = "Links, as asked and as achieved",
				    .columns = { { "rule", COLUMN_NAME },
						 { "transmits", COLUMN_NUMBER },
						 { "latency", COLUMN_NUMBER },
						 { "mean", COLUMN_NUMBER },
						 { "max", COLUMN_NUMBER },
						 { "rate", COLUMN_NUMBER },
						 { "achieved", COLUMN_NUMBER } } };

	for (size_t i = 0; i < page->job->rule_count; i++)
		if (has_link(page->job->rules[i]) && page->job->rules[i]->fired)
			add_achievement(&table, page->job->rules[i]);
	table_finish(&table);
}

static struct label count_if_any(uint64_t count)
{
	return count ? as_count(count) : (struct label){ "" };
}

static void print_outcomes(struct page *page)
{
	struct text_table table = { .page = page,
				    .heading = "Transmits on the links",
				    .columns = { { "rule", COLUMN_NAME },
						 { "posted", COLUMN_NUMBER },
						 { "held", COLUMN_NUMBER },
						 { "cancelled", COLUMN_NUMBER },
						 { "discarded", COLUMN_NUMBER },
						 { "refused", COLUMN_NUMBER },
						 { "escaped", COLUMN_NUMBER },
						 { "met it down", COLUMN_NUMBER },
						 { "for up to", COLUMN_NUMBER } } };

	for (size_t i = 0; i < page->job->rule_count; i++) {
		const struct job_rule *rule = page->job->rules[i];
		const struct link_chunk *link = &rule->link;
		const uint64_t escapes = link_escapes(rule->misses);

		if (has_link(rule) && (link->held || link->cancelled || link->discarded ||
				       link->refused || escapes || link->waited_for_up))
			TABLE_ROW(&table, rule->name, as_count(link->posted).text,
				  count_if_any(link->held).text, count_if_any(link->cancelled).text,
				  count_if_any(link->discarded).text,
				  count_if_any(link->refused).text, count_if_any(escapes).text,
				  count_if_any(link->waited_for_up).text,
				  link->down_max_ns ? as_duration(link->down_max_ns).text : NULL);
	}
	table_finish(&table);
}

void print_links(struct page *page)
{
	print_achievements(page);
	print_outcomes(page);
}
