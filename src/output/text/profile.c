/* Who waits, and where in the code. */
#include <sys/param.h>

#include "base/heap.h"
#include "output/text/table.h"
#include "output/waiting_totals.h"
#include "results/reader/array.h"

/* A browser has more room than a terminal. */
#define MAX_PROCESS_ROWS(page) ((page)->markup ? 32U : 8U)
#define MAX_SITE_ROWS(page) ((page)->markup ? 50U : 5U)
#define BANDS 10
#define LEAST_SHARE 0.01
/* Of a site's waiting. Where each rank waits for its neighbour, no peer is worth naming. */
#define LEAST_AWAITED 0.2

static int by_job_order(const void *a, const void *b)
{
	return COMPARE(*(const struct process *const *)a, *(const struct process *const *)b);
}

static void put_in_job_order(const struct process **processes, size_t count)
{
	array_sort((void *)processes, count, sizeof(void *), by_job_order);
}

static double mean_share(const struct process *const *processes, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += waiting_share(processes[i]);
	return sum / (double)count;
}

void print_stragglers(struct page *page, const struct waiting_totals *totals)
{
	const size_t count = totals->straggler_count, others = totals->process_count - count;
	char buffer[256];
	struct text who = TEXT_IN(buffer);

	if (!count)
		return;
	put_in_job_order(totals->processes, count);
	text_add_processes(&who, totals->processes, count);
	page_paragraph(page, "  ! ", "%s %s: %s %s of the time, and the other%s %s",
		       text_string(&who),
		       count == 1 ? "is probably the straggler" : "are probably the stragglers",
		       count == 1 ? "it waits" : "they wait",
		       as_share(mean_share(totals->processes, count)).text, plural(others, "s"),
		       as_share(mean_share(totals->processes + count, others)).text);
}

static void print_each_process(struct page *page, const struct waiting_totals *totals)
{
	struct text_table table = { .page = page,
				    .columns = { { "process", COLUMN_WORD },
						 { "waiting", COLUMN_NUMBER },
						 { "share", COLUMN_NUMBER },
						 { "", COLUMN_BAR } } };

	put_in_job_order(totals->processes, totals->process_count);
	for (size_t i = 0; i < totals->process_count; i++) {
		const struct process *process = totals->processes[i];

		TABLE_ROW(&table, process_label(process).text,
			  as_duration(process->profile.waiting_ns).text,
			  as_share(waiting_share(process)).text,
			  page_bar(page, waiting_share(process), BAR_COLUMNS).text);
	}
	table_finish(&table);
}

static struct label as_range(double least, double most)
{
	struct label label = as_share(least);
	struct text text = TEXT_IN(label.text);

	text.length = strlen(label.text);
	if (strcmp(label.text, as_share(most).text) != 0) {
		text_add(&text, " .. ");
		text_add(&text, as_share(most).text);
	}
	text_string(&text);
	return label;
}

/* Processes with a like share have one row. */
static void print_bands(struct page *page, const struct waiting_totals *totals)
{
	struct text_table table = { .page = page,
				    .columns = { { "share", COLUMN_NUMBER },
						 { "processes", COLUMN_NUMBER },
						 { "which", COLUMN_NAME } } };
	const struct process **members =
		(const struct process **)page_allocate(page, totals->process_count, sizeof(void *));

	put_in_job_order(totals->processes, totals->process_count);
	for (int band = 0; members && band < BANDS; band++) {
		char buffer[256];
		struct text which = TEXT_IN(buffer);
		double least = 1, most = 0;
		size_t count = 0;

		for (size_t i = 0; i < totals->process_count; i++) {
			const double share = waiting_share(totals->processes[i]);

			if (MIN((int)(share * BANDS), BANDS - 1) != band)
				continue;
			members[count++] = totals->processes[i];
			least = MIN(least, share);
			most = MAX(most, share);
		}
		text_add_processes(&which, members, count);
		if (count)
			TABLE_ROW(&table, as_range(least, most).text, as_count(count).text,
				  text_string(&which));
	}
	table_finish(&table);
	heap_free((void *)members);
}

static void add_awaited_peers(struct text *text, const struct process_site *site)
{
	for (size_t i = 0; i < MIN(site->awaited_count, 2); i++) {
		const double share = share_of(site->awaited[i].waiting_ns, site->waiting_ns);

		if (share < LEAST_AWAITED)
			break;
		text_add(text, i ? ", " : "");
		text_add_remote(text, &site->awaited[i].remote, "its peer");
		text_add(text, " (");
		text_add(text, as_share(MIN(share, 1)).text);
		text_add(text, ")");
	}
	if (!text->length && site->awaited_count > 1) {
		text_add(text, as_count(site->awaited_count).text);
		text_add(text, " peers");
	}
}

void print_waiting_sites(struct page *page, const struct waiting_totals *totals)
{
	struct text_table table = { .page = page,
				    .heading = "Where it waits",
				    .columns = { { "share", COLUMN_NUMBER },
						 { "", COLUMN_BAR },
						 { "waiting", COLUMN_NUMBER },
						 { "per process", COLUMN_NUMBER },
						 { "call", COLUMN_NAME },
						 { "from", COLUMN_NAME },
						 { "waits for", COLUMN_NAME } } };
	size_t count = 0;

	for (size_t i = 0; i < totals->site_count && totals->sites[i].sum.waiting_ns; i++) {
		const struct site_total *total = &totals->sites[i];
		const double share = share_of(total->sum.waiting_ns, totals->wall_ns);
		const bool is_slight = total->most < LEAST_SHARE && !page->markup;
		char buffer[256];
		struct text whom = TEXT_IN(buffer);

		if (!page->options.all &&
		    (total->sum.site->is_background || is_slight || ++count > MAX_SITE_ROWS(page)))
			continue;
		add_awaited_peers(&whom, &total->sum);
		TABLE_ROW(&table, as_share(share).text,
			  page->markup ? page_bar(page, share, BAR_COLUMNS).text : NULL,
			  page->markup ? as_duration(total->sum.waiting_ns).text : NULL,
			  totals->process_count > 1 ? as_range(total->least, total->most).text
						    : NULL,
			  total->sum.site->api, total->sum.site->place, text_string(&whom));
	}
	table_finish(&table);
	page_rest(page, count, MAX_SITE_ROWS(page));
}

static int by_traffic(const void *left, const void *right)
{
	const struct site_total *a = left, *b = right;

	return COMPARE(b->sum.bytes, a->sum.bytes) ?: COMPARE(b->sum.calls, a->sum.calls);
}

void print_counted_sites(struct page *page, const struct waiting_totals *totals)
{
	struct text_table table = { .page = page,
				    .heading = "Calls of libfabric, by site",
				    .columns = { { "ok", COLUMN_NUMBER },
						 { "sent+RMA", COLUMN_NUMBER },
						 { "call", COLUMN_NAME },
						 { "from", COLUMN_NAME } } };
	const size_t most = 2 * (size_t)MAX_SITE_ROWS(page);
	size_t count = 0;

	array_sort(totals->sites, totals->site_count, sizeof(*totals->sites), by_traffic);
	for (size_t i = 0; i < totals->site_count; i++) {
		const struct process_site *sum = &totals->sites[i].sum;

		if (sum->calls && (++count <= most || page->options.all))
			TABLE_ROW(&table, as_count(sum->calls).text, as_bytes(sum->bytes).text,
				  sum->site->api, sum->site->place);
	}
	table_finish(&table);
	page_rest(page, count, most);
}

static bool has_several_waiters(const struct waiting_totals *totals)
{
	for (size_t i = 0; i < totals->process_count; i++) {
		const struct process_profile *profile = &totals->processes[i]->profile;
		size_t count = 0;

		for (size_t j = 0; j < profile->thread_count; j++)
			count += share_of(profile->threads[j].waiting_ns, profile->wall_ns) >=
				 LEAST_SHARE;
		if (count > 1)
			return true;
	}
	return false;
}

void print_shares(struct page *page, const struct waiting_totals *totals)
{
	if (has_several_waiters(totals))
		page_paragraph(
			page, "  ",
			"A share is of the program's thread that waits most. A site sums all threads.");
	if (totals->process_count > MAX_PROCESS_ROWS(page) && !page->options.all)
		print_bands(page, totals);
	else if (totals->process_count > 1 || page->markup)
		print_each_process(page, totals);
}

static void print_waiting_time(struct page *page, const struct waiting_totals *totals)
{
	page_print(page, "\nWaiting for the fabric: %s of the time\n",
		   as_share(share_of(totals->waiting_ns, totals->wall_ns)).text);
	if (waiting_share(totals->processes[totals->process_count - 1]) < LEAST_SHARE &&
	    !page->options.all)
		return;
	print_stragglers(page, totals);
	print_shares(page, totals);
	print_waiting_sites(page, totals);
	print_activity(page);
}

void print_profile(struct page *page)
{
	struct waiting_totals totals;

	page->out_of_memory |= !total_waiting(page->job, &totals);
	if (totals.process_count)
		print_waiting_time(page, &totals);
	print_counted_sites(page, &totals);
	waiting_totals_free(&totals);
}
