/* What each fi_addr_t of one AV, or the one peer of a connected endpoint, stands for. */
#ifndef LFI_OBJECTS_PEER_MAP_H
#define LFI_OBJECTS_PEER_MAP_H

#include <stdbool.h>

#include "results/layout_track.h"

struct peer {
	uint64_t fi_addr;
	struct peer_chunk *chunk; /* NULL until the first post, since most peers get none */
	char *address;		  /* as address_spell() has it; NULL if it is not known */
	bool is_used;		  /* this element of the hash table */
	bool is_inserted;	  /* and not removed since */
	bool is_resolved;	  /* the provider made its address from a node and a service */
};

struct peer_map {
	struct peer_table *table;
	uint64_t lowest_free; /* no lower index of an FI_AV_TABLE is free */
};

/* Needs no lock. NULL if the peer has no chunk in this process's file. */
struct peer_chunk *peer_map_chunk(const struct peer_map *map, uint64_t fi_addr);

/* The rest need the objects' lock. */

/* Adds the peer if it is new. NULL without memory. The pointer holds until the next call. */
struct peer *peer_map_get(struct peer_map *map, uint64_t fi_addr);
/* @address may be NULL. A peer that comes back with the same address keeps its chunk. */
void peer_map_insert(struct peer_map *map, uint64_t fi_addr, const char *address, bool is_resolved);
void peer_map_remove(struct peer_map *map, uint64_t fi_addr);
/* The index that an FI_AV_TABLE gives out next. */
uint64_t peer_map_next_index(struct peer_map *map);
void peer_map_free(struct peer_map *map);

#endif
