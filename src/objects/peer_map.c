#include "objects/peer_map.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "results/writer.h"
#include "runtime/facts.h"

#define FIRST_BITS 4

/* Posts read it without a lock, so a table that has been outgrown is kept until the map goes. */
struct peer_table {
	struct peer_table *outgrown;
	uint32_t bits;
	uint32_t count;
	uint32_t generation; /* of the process whose file the chunks are in */
	struct peer peers[];
};

static size_t home_of(const struct peer_table *table, uint64_t fi_addr)
{
	return fi_addr * RANDOM_STEP >> (64 - table->bits);
}

/* Where the peer is, or else where it would go. */
static struct peer *element_of(struct peer_table *table, uint64_t fi_addr)
{
	size_t index = home_of(table, fi_addr);

	while (ACQUIRE(&table->peers[index].is_used) && table->peers[index].fi_addr != fi_addr)
		index = (index + 1) % BIT(table->bits);
	return &table->peers[index];
}

static ALWAYS_INLINE struct peer *find(struct peer_table *table, uint64_t fi_addr)
{
	if (!table)
		return NULL;
	for (size_t index = home_of(table, fi_addr); ACQUIRE(&table->peers[index].is_used);
	     index = (index + 1) % BIT(table->bits)) {
		if (likely(table->peers[index].fi_addr == fi_addr))
			return &table->peers[index];
	}
	return NULL;
}

struct peer_chunk *peer_map_chunk(const struct peer_map *map, uint64_t fi_addr)
{
	struct peer_table *table = ACQUIRE(&map->table);
	const struct peer *peer = find(table, fi_addr);

	return peer && ACQUIRE(&table->generation) == this_process.generation
		       ? ACQUIRE(&peer->chunk)
		       : NULL;
}

static void forget_chunks_of_parent(struct peer_table *table)
{
	if (!table || table->generation == this_process.generation)
		return;
	for (size_t i = 0; i < BIT(table->bits); i++)
		table->peers[i].chunk = NULL;
	RELEASE(&table->generation, this_process.generation);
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
	struct peer *peer = find(map->table, fi_addr);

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
	peer->is_resolved = is_resolved;
	if (address && peer->address && !strcmp(address, peer->address))
		return;
	free(peer->address);
	peer->address = address ? strdup(address) : NULL;
	RELEASE(&peer->chunk, NULL);
}

void peer_map_remove(struct peer_map *map, uint64_t fi_addr)
{
	struct peer *peer = find(map->table, fi_addr);

	if (peer)
		peer->is_inserted = false;
	if (fi_addr < map->lowest_free)
		map->lowest_free = fi_addr;
}

uint64_t peer_map_next_index(struct peer_map *map)
{
	const struct peer *peer;

	while ((peer = find(map->table, map->lowest_free)) && peer->is_inserted)
		map->lowest_free++;
	return map->lowest_free;
}

void peer_map_free(struct peer_map *map)
{
	for (size_t i = 0; map->table && i < BIT(map->table->bits); i++)
		free(map->table->peers[i].address);
	while (map->table) {
		struct peer_table *table = map->table;

		map->table = table->outgrown;
		free(table);
	}
}
