/* The bytes from each rank to each rank. */
#include <inttypes.h>
#include <sys/param.h>

#include "base/heap.h"
#include "output/text/table.h"

/* A cell is two columns wide, which a terminal shows as a square. */
#define MAX_BINS 40
#define MAX_WITH_FIGURES 6
#define BINS_PER_TICK 5
#define SHADES 4
#define SHADE_RATIO 4

struct cell {
	uint64_t calls;
	uint64_t bytes;
};

struct heat_map {
	struct page *page;
	uint32_t first_rank;
	uint32_t last_rank;
	uint32_t ranks_per_bin;
	uint32_t bins;
	uint64_t most;
	struct cell cells[MAX_BINS][MAX_BINS];
};

/* False if no rank called another. */
static bool fill(struct heat_map *map)
{
	const struct job *job = map->page->job;
	size_t ranked = 0;
	bool has_calls = false;

	while (ranked < job->process_count && job->processes[ranked].rank >= 0)
		ranked++;
	if (!ranked)
		return false;
	map->first_rank = (uint32_t)job->processes[0].rank;
	map->last_rank = (uint32_t)job->processes[ranked - 1].rank;
	map->ranks_per_bin = (map->last_rank - map->first_rank) / MAX_BINS + 1;
	map->bins = (map->last_rank - map->first_rank) / map->ranks_per_bin + 1;
	for (const struct process *from = job->processes; from < job->processes + ranked; from++) {
		struct cell *row =
			map->cells[((uint32_t)from->rank - map->first_rank) / map->ranks_per_bin];

		for (size_t i = 0; i < from->peer_count; i++) {
			const int32_t to = remote_rank(&from->peers[i].remote);
			struct cell *cell;

			if (to < 0)
				continue;
			cell = &row[((uint32_t)to - map->first_rank) / map->ranks_per_bin];
			cell->calls += from->peers[i].calls;
			cell->bytes += from->peers[i].bytes;
			map->most = MAX(map->most, cell->bytes);
			has_calls = true;
		}
	}
	return has_calls;
}

/* Shade 0 is the darkest. */
static uint64_t shade_limit(const struct heat_map *map, size_t shade)
{
	uint64_t limit = map->most;

	while (shade--)
		limit /= SHADE_RATIO;
	return limit;
}

static const char *shade_mark(const struct heat_map *map, size_t shade)
{
	static const char *const blocks[SHADES] = { "\u2588\u2588", "\u2593\u2593", "\u2592\u2592",
						    "\u2591\u2591" };
	static const char *const letters[SHADES] = { "##", "**", "++", "--" };

	return map->page->options.utf8 ? blocks[shade] : letters[shade];
}

static const char *cell_mark(const struct heat_map *map, const struct cell *cell)
{
	size_t shade = 0;

	if (!cell->calls)
		return " .";
	while (shade + 1 < SHADES && cell->bytes <= shade_limit(map, shade + 1))
		shade++;
	return shade_mark(map, shade);
}

static uint32_t bin_start(const struct heat_map *map, uint32_t bin)
{
	return map->first_rank + bin * map->ranks_per_bin;
}

static void print_figures(const struct heat_map *map)
{
	struct text_table table = { .page = map->page,
				    .columns = { { "from \\ to", COLUMN_NUMBER } } };
	struct label titles[MAX_WITH_FIGURES], figures[MAX_WITH_FIGURES];

	for (uint32_t to = 0; to < map->bins; to++) {
		titles[to] = as_plain(bin_start(map, to));
		table.columns[to + 1].title = titles[to].text;
	}
	for (uint32_t from = 0; from < map->bins; from++) {
		const char *cells[TABLE_MAX_COLUMNS] = { titles[from].text };

		for (uint32_t to = 0; to < map->bins; to++) {
			const struct cell *cell = &map->cells[from][to];
			struct text text = TEXT_IN(figures[to].text);

			if (cell->calls) {
				text_add(&text, as_bytes(cell->bytes).text);
				text_add(&text, " ");
			}
			text_add(&text, cell_mark(map, cell));
			cells[to + 1] = text_string(&text);
		}
		table_add_row(&table, cells);
	}
	table_finish(&table);
}

static void print_grid(const struct heat_map *map)
{
	struct page *page = map->page;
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
			page_print(page, "%s", cell_mark(map, &map->cells[from][to]));
	}
	page_print(page, "\n");
}

static void print_legend(const struct heat_map *map)
{
	struct page *page = map->page;

	page_print(page, "  . no calls");
	for (size_t shade = SHADES; shade--;)
		if (shade == SHADES - 1 || shade_limit(map, shade))
			page_print(page, "   %s to %s", shade_mark(map, shade),
				   as_bytes(shade_limit(map, shade)).text);
	page_print(page, "\n");
	if (map->ranks_per_bin > 1)
		page_paragraph(map->page, "  ", "each row and column sums %s ranks",
			       as_count(map->ranks_per_bin).text);
}

void print_heat_map(struct page *page)
{
	struct heat_map *map = page_allocate(page, 1, sizeof(*map));

	if (!map)
		return;
	map->page = page;
	if (fill(map)) {
		page_heading(page, "Bytes from rank to rank");
		if (map->bins <= MAX_WITH_FIGURES)
			print_figures(map);
		else
			print_grid(map);
		print_legend(map);
	}
	heap_free(map);
}
