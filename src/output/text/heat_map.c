/* The bytes from each rank to each rank. */
#include <inttypes.h>

#include "base/heap.h"
#include "output/text/table.h"
#include "output/traffic_totals.h"

/* A cell is two columns wide, which a terminal shows as a square. */
#define MAX_BINS 40
#define MAX_WITH_FIGURES 6
#define BINS_PER_TICK 5
#define SHADES 4
#define SHADE_RATIO 4

/* Shade 0 is the darkest. */
static uint64_t shade_limit(const struct traffic_totals *map, size_t shade)
{
	uint64_t limit = map->most_bytes;

	while (shade--)
		limit /= SHADE_RATIO;
	return limit;
}

static const char *shade_mark(const struct page *page, size_t shade)
{
	static const char *const blocks[SHADES] = { "\u2588\u2588", "\u2593\u2593", "\u2592\u2592",
						    "\u2591\u2591" };
	static const char *const letters[SHADES] = { "##", "**", "++", "--" };

	return page->options.utf8 ? blocks[shade] : letters[shade];
}

static const char *cell_mark(const struct page *page, const struct traffic_totals *map,
			     const struct traffic_cell *cell)
{
	size_t shade = 0;

	if (!cell->calls)
		return " .";
	while (shade + 1 < SHADES && cell->bytes <= shade_limit(map, shade + 1))
		shade++;
	return shade_mark(page, shade);
}

static uint32_t bin_start(const struct traffic_totals *map, uint32_t bin)
{
	return map->first_rank + bin * map->ranks_per_bin;
}

static void print_figures(struct page *page, const struct traffic_totals *map)
{
	struct text_table table = { .page = page, .columns = { { "from \\ to", COLUMN_NUMBER } } };
	struct label titles[MAX_WITH_FIGURES], figures[MAX_WITH_FIGURES];

	for (uint32_t to = 0; to < map->bins; to++) {
		titles[to] = as_plain(bin_start(map, to));
		table.columns[to + 1].title = titles[to].text;
	}
	for (uint32_t from = 0; from < map->bins; from++) {
		const char *cells[TABLE_MAX_COLUMNS] = { titles[from].text };

		for (uint32_t to = 0; to < map->bins; to++) {
			const struct traffic_cell *cell = &map->cells[from * map->bins + to];
			struct text text = TEXT_IN(figures[to].text);

			if (cell->calls) {
				text_add(&text, as_bytes(cell->bytes).text);
				text_add(&text, " ");
			}
			text_add(&text, cell_mark(page, map, cell));
			cells[to + 1] = text_string(&text);
		}
		table_add_row(&table, cells);
	}
	table_finish(&table);
}

static void print_grid(struct page *page, const struct traffic_totals *map)
{
	int spaces = 1;

	page_print(page, "%12s", "from \\ to");
	for (uint32_t to = 0; to < map->bins; to += BINS_PER_TICK) {
		const struct label tick = as_plain(bin_start(map, to));

		page_print(page, "%*s%s", spaces, "", tick.text);
		spaces = 2 * BINS_PER_TICK - (int)strlen(tick.text);
	}
	for (uint32_t from = 0; from < map->bins; from++) {
		page_print(page, "\n%12" PRIu32 " ", bin_start(map, from));
		for (uint32_t to = 0; to < map->bins; to++)
			page_print(page, "%s",
				   cell_mark(page, map, &map->cells[from * map->bins + to]));
	}
	page_print(page, "\n");
}

static void print_legend(struct page *page, const struct traffic_totals *map)
{
	page_print(page, "  . no calls");
	for (size_t shade = SHADES; shade--;)
		if (shade == SHADES - 1 || shade_limit(map, shade))
			page_print(page, "   %s to %s", shade_mark(page, shade),
				   as_bytes(shade_limit(map, shade)).text);
	page_print(page, "\n");
	if (map->ranks_per_bin > 1)
		page_paragraph(page, "  ", "each row and column sums %s ranks",
			       as_count(map->ranks_per_bin).text);
}

void print_heat_map(struct page *page)
{
	struct traffic_totals map;

	page->out_of_memory |= !total_traffic(page->job, MAX_BINS, &map);
	if (map.has_bytes) {
		page_heading(page, "Bytes from rank to rank");
		(map.bins <= MAX_WITH_FIGURES ? print_figures : print_grid)(page, &map);
		print_legend(page, &map);
	}
	heap_free(map.cells);
}
