/*
 * Who an fi_addr_t is. Each process notes its endpoints' own addresses and those of the peers that
 * it posts to, and the reader joins the two.
 *
 * Addresses are taken from the program's own calls. Asking the provider is not safe: fi_av_lookup()
 * crashes on ucx and mlx, and lnx has none.
 */
#ifndef LFI_FABRIC_PEERS_H
#define LFI_FABRIC_PEERS_H

#include "fabric/object.h"

/* These follow an object's life, under the objects' lock. */
void peers_open(struct object *object, const struct adoption *adoption);
void peers_bind(struct object *object, const struct object *bound);
void peers_free(struct object *object);

/* After an fi_connect() to @address that succeeded. */
void peers_note_connection(struct object *endpoint, const void *address);

/* For a post that succeeded. */
void peers_note_post(const struct object *endpoint, const struct call *call);

/* What struct pending_slot holds for a post to @peer. */
uint32_t peers_map_number(const struct object *endpoint);
uint64_t peers_plain_address(const struct object *endpoint, uint64_t peer);

#endif
