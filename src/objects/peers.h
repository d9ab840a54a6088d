/*
 * Who an fi_addr_t is. Each process notes its endpoints' own addresses and those of the peers that
 * it posts to, and the reader joins the two.
 *
 * Addresses are taken from the program's own calls. Asking the provider is not safe: fi_av_lookup()
 * crashes on ucx and mlx, and lnx has none.
 */
#ifndef LFI_OBJECTS_PEERS_H
#define LFI_OBJECTS_PEERS_H

#include "objects/object.h"
#include "ops/call.h"

/* These follow an object's life, under the objects' lock. */
void peers_open(struct object *object, const struct adoption *adoption);
void peers_bind(struct object *object, const struct object *bound);
void peers_free(struct object *object);

/* After an fi_connect() to @address that succeeded. */
void peers_note_connection(struct object *endpoint, const void *address);

/* Enters the peer of a post that succeeded in the result file. NULL if it names none. */
struct peer_chunk *peers_meet(const struct call *call);

uint32_t peers_find_map_number(const struct object *endpoint);

/* What struct pending_slot holds for a post to @peer. */
static inline uint32_t peers_map_number(const struct object *endpoint)
{
	return endpoint->peer_map_number ?: peers_find_map_number(endpoint);
}

uint64_t peers_plain_address(const struct object *endpoint, uint64_t peer);
/* Of a peer that was met, by its plain address; else empty. It takes no lock. */
const char *peers_address(const struct object *endpoint, uint64_t peer);

/* The rules whose address= takes @peer: none if its address is not known. These take no lock. */
uint32_t peers_rules(const struct object *endpoint, uint64_t peer);
uint32_t peers_rules_of_call(const struct call *call);

enum peer_standing {
	PEER_MAY_BE_VALID,
	PEER_NEVER_INSERTED,
	PEER_REMOVED,
};

/* It takes no lock. */
enum peer_standing peers_standing(const struct object *endpoint, uint64_t peer);

/* Whether lfi has seen which fi_addr_t each insertion so far has given. It takes no lock. */
bool peers_are_sure(const struct object *endpoint);

/* The handlers of the calls that show addresses. */
int64_t peers_insert(struct call *call);
int64_t peers_insertsvc(struct call *call);
int64_t peers_insertsym(struct call *call);
int64_t peers_remove(struct call *call);
int64_t peers_getname(struct call *call);
int64_t peers_setname(struct call *call);

#endif
