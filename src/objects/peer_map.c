#include "objects/peer_map.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "results/writer.h"

#define FIRST_BITS 4

/* The chunks of the addresses that have left their maps, by channel and address. */
struct spare {
	struct peer_chunk *chunk;
	uint32_t channel;
	const char *address;
};

uint32_t (*peer_map_judge)(const char *address);

static void *spares;
static uint32_t spares_generation;

/* Where the peer is, or else where it would go. */
static struct peer *element_of(struct peer_table *table, uint64_t fi_addr)
{
	size_t index = peer_table_home(table, fi_addr);

	while (ACQUIRE(&table->peers[index].is_used) && table->peers[index].fi_addr != fi_addr)
		index = (index + 1) % BIT(table->bits);
	return &table->peers[index];
}

static void forget_chunks_of_parent(struct peer_table *table)
{
	if (!table || table->generation == this_process.generation)
		return;
	for (size_t i = 0; i < BIT(table->bits); i++)
		table->peers[i].chunk = NULL;
	RELEASE(&table->generation, this_process.generation);
}

static int compare_spares(const void *left, const void *right)
{
	const struct spare *a = left, *b = right;

	return a->channel != b->channel ? (int)(a->channel - b->channel)
					: strcmp(a->address, b->address);
}

static void forget_spares_of_parent(void)
{
	if (spares_generation == this_process.generation)
		return;
	tdestroy(spares, free);
	spares = NULL;
	spares_generation = this_process.generation;
}

/* Leaves the peer's chunk to the next that has its address. */
static void let_go(struct peer *peer)
{
	struct peer_chunk *chunk = peer->chunk;
	struct spare *spare = chunk && *(const char *)(chunk + 1) ? malloc(sizeof(*spare)) : NULL;
	struct spare *const *kept;

	if (!spare)
		return;
	RELEASE(&peer->chunk, NULL);
	forget_spares_of_parent();
	*spare = (struct spare){ chunk, chunk->channel, (const char *)(chunk + 1) };
	kept = (struct spare *const *)tsearch(spare, &spares, compare_spares);
	if (!kept || *kept != spare)
		free(spare);
}

struct peer_chunk *peer_map_take_spare(uint32_t channel, const char *address)
{
	const struct spare key = { NULL, channel, address };
	struct spare *const *found, *spare;
	struct peer_chunk *chunk;

	forget_spares_of_parent();
	found = (struct spare *const *)tfind(&key, &spares, compare_spares);
	if (!found)
		return NULL;
	spare = *found;
	chunk = spare->chunk;
	tdelete(&key, &spares, compare_spares);
	free(spare);
	return chunk;
}

static bool make_room(struct peer_map *map)
{
	struct peer_table *old = map->table, *table;
	const uint32_t bits = old ? old->bits + 1 : FIRST_BITS;

	if (old && old->count < BIT(old->bits) * 3 / 4)
		return true;
	table = calloc(1, sizeof(*table) + BIT(bits) * sizeof(table->peers[0]));
	if (!table) {
		complain_of_memory();
		return false;
	}
	*table = (struct peer_table){ old, bits, old ? old->count : 0, this_process.generation };
	for (size_t i = 0; old && i < BIT(old->bits); i++) {
		if (old->peers[i].is_used)
			*element_of(table, old->peers[i].fi_addr) = old->peers[i];
	}
	RELEASE(&map->table, table);
	return true;
}

struct peer *peer_map_get(struct peer_map *map, uint64_t fi_addr)
{
	struct peer *peer = peer_table_find(map->table, fi_addr);

	forget_chunks_of_parent(map->table);
	if (peer || !make_room(map))
		return peer;
	peer = element_of(map->table, fi_addr);
	peer->fi_addr = fi_addr;
	RELEASE(&peer->is_used, true);
	map->table->count++;
	return peer;
}

void peer_map_insert(struct peer_map *map, uint64_t fi_addr, const char *address, bool is_resolved)
{
	struct peer *peer = peer_map_get(map, fi_addr);

	if (!peer)
		return;
	peer->is_inserted = true;
	RELAXED_STORE(&peer->was_inserted, true);
	RELAXED_STORE(&peer->insertions, peer->insertions + 1);
	peer->is_resolved = is_resolved;
	if (peer_map_judge)
		RELAXED_STORE(&peer->rules, address && *address ? peer_map_judge(address) : 0);
	if (address && peer->address && !strcmp(address, peer->address))
		return;
	let_go(peer);
	free(peer->address);
	peer->address = address ? strdup(address) : NULL;
	RELEASE(&peer->chunk, NULL);
}

void peer_map_remove(struct peer_map *map, uint64_t fi_addr)
{
	struct peer *peer = peer_table_find(map->table, fi_addr);

	forget_chunks_of_parent(map->table);
	if (peer) {
		peer->is_inserted = false;
		RELAXED_STORE(&peer->insertions, peer->insertions - (peer->insertions > 0));
		RELAXED_STORE(&peer->rules, 0);
		let_go(peer);
	}
	if (fi_addr < map->lowest_free)
		map->lowest_free = fi_addr;
}

uint64_t peer_map_next_index(struct peer_map *map)
{
	const struct peer *peer;

	while ((peer = peer_table_find(map->table, map->lowest_free)) && peer->is_inserted)
		map->lowest_free++;
	return map->lowest_free;
}

void peer_map_free(struct peer_map *map)
{
	forget_chunks_of_parent(map->table);
	for (size_t i = 0; map->table && i < BIT(map->table->bits); i++) {
		let_go(&map->table->peers[i]);
		free(map->table->peers[i].address);
	}
	while (map->table) {
		struct peer_table *table = map->table;

		map->table = table->outgrown;
		free(table);
	}
}
