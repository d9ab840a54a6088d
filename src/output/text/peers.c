/* Who talks to whom: the heat map, and a list of the pairs that have no place in it. */

#include "base/heap.h"
#include "output/text/table.h"
#include "results/reader/array.h"

#define MAX_ROWS 12

struct peer_link {
	const struct process *from;
	const struct process_peer *to;
};

static int compare_pairs(const void *left, const void *right)
{
	const struct peer_link *a = left, *b = right;

	if (a->to->bytes != b->to->bytes)
		return COMPARE(b->to->bytes, a->to->bytes);
	return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

static struct peer_link *find_pairs(struct page *page, bool all, size_t *count)
{
	struct peer_link *pairs = NULL;

	for (size_t i = 0; i < page->job->process_count; i++) {
		const struct process *from = &page->job->processes[i];

		for (size_t j = 0; j < from->peer_count; j++) {
			struct peer_link *added;

			if (!all && from->rank >= 0 && remote_rank(&from->peers[j].remote) >= 0)
				continue;
			added = ARRAY_APPEND(pairs, *count);
			if (added)
				*added = (struct peer_link){ from, &from->peers[j] };
			else
				page->out_of_memory = true;
		}
	}
	array_sort(pairs, *count, sizeof(*pairs), compare_pairs);
	return pairs;
}

void print_peers(struct page *page)
{
	const bool has_map = page->options.scope == SCOPE_JOB;
	const bool lists_all = page->options.all || !has_map;
	struct text_table table = { .page = page,
				    .heading = lists_all ? "Peers"
							 : "Peers, where a rank is not known",
				    .columns = { { "from", COLUMN_WORD },
						 { "to", COLUMN_NAME },
						 { "provider", COLUMN_NAME },
						 { "calls", COLUMN_NUMBER },
						 { "bytes", COLUMN_NUMBER } } };
	size_t count = 0, shown = 0;
	struct peer_link *pairs = find_pairs(page, lists_all, &count);

	if (has_map && !page->markup)
		print_heat_map(page);
	for (; shown < count && (shown < MAX_ROWS || page->options.all); shown++) {
		const struct process_peer *peer = pairs[shown].to;
		char buffer[256];
		struct text to = TEXT_IN(buffer);

		text_add_remote(&to, &peer->remote, "unknown");
		TABLE_ROW(&table, process_label(pairs[shown].from).text, text_string(&to),
			  peer->channel.provider, as_count(peer->calls).text,
			  as_bytes(peer->bytes).text);
	}
	table_finish(&table);
	if (shown < count)
		page_paragraph(page, "  ", "and %s smaller; `lfi report --all` lists them",
			       as_count(count - shown).text);
	heap_free(pairs);
}
