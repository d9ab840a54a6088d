/* What each fi_addr_t of one AV, or the one peer of a connected endpoint, stands for. */
#ifndef LFI_OBJECTS_PEER_MAP_H
#define LFI_OBJECTS_PEER_MAP_H

#include <stdbool.h>

#include "base/macros.h"
#include "base/random.h"
#include "results/layout_track.h"
#include "runtime/facts.h"

struct peer {
	uint64_t fi_addr;
	struct peer_chunk *chunk; /* NULL until the first post, since most peers get none */
	char *address;		  /* as address_spell() has it; NULL if it is not known */
	uint32_t rules;		  /* what peer_map_judge() has said of the address */
	uint32_t insertions;	  /* less the removals; an AV may count them too */
	bool is_used;		  /* this element of the hash table */
	bool is_inserted;	  /* and not removed since */
	bool was_inserted;
	bool is_resolved; /* the provider made its address from a node and a service */
};

/* Posts read it without a lock, so a table that has been outgrown is kept until the map goes. */
struct peer_table {
	struct peer_table *outgrown;
	uint32_t bits;
	uint32_t count;
	uint32_t generation; /* of the process whose file the chunks are in */
	struct peer peers[];
};

struct peer_map {
	struct peer_table *table;
	uint64_t lowest_free; /* no lower index of an FI_AV_TABLE is free */
};

/* A bit for each rule whose address= takes @address. NULL if no such rule applies. */
extern uint32_t (*peer_map_judge)(const char *address);

static inline size_t peer_table_home(const struct peer_table *table, uint64_t fi_addr)
{
	return fi_addr * RANDOM_STEP >> (64 - table->bits);
}

static ALWAYS_INLINE struct peer *peer_table_find(struct peer_table *table, uint64_t fi_addr)
{
	if (!table)
		return NULL;
	for (size_t index = peer_table_home(table, fi_addr); ACQUIRE(&table->peers[index].is_used);
	     index = (index + 1) % BIT(table->bits)) {
		if (likely(table->peers[index].fi_addr == fi_addr))
			return &table->peers[index];
	}
	return NULL;
}

/* Needs no lock. NULL if the peer has no chunk in this process's file. */
static ALWAYS_INLINE struct peer_chunk *peer_map_chunk(const struct peer_map *map, uint64_t fi_addr)
{
	struct peer_table *table = ACQUIRE(&map->table);
	const struct peer *peer = peer_table_find(table, fi_addr);

	return peer && ACQUIRE(&table->generation) == this_process.generation
		       ? ACQUIRE(&peer->chunk)
		       : NULL;
}

/* The rest need the objects' lock. */

/* Adds the peer if it is new. NULL without memory. The pointer holds until the next call. */
struct peer *peer_map_get(struct peer_map *map, uint64_t fi_addr);
/* The chunk that @address had when it left any map of @channel, or NULL. */
struct peer_chunk *peer_map_take_spare(uint32_t channel, const char *address);
/* @address may be NULL. */
void peer_map_insert(struct peer_map *map, uint64_t fi_addr, const char *address, bool is_resolved);
void peer_map_remove(struct peer_map *map, uint64_t fi_addr);
/* The index that an FI_AV_TABLE gives out next. */
uint64_t peer_map_next_index(struct peer_map *map);
void peer_map_free(struct peer_map *map);

#endif
