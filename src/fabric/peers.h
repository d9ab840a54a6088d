/*
 * Who an fi_addr_t is. Each process notes its endpoints' own addresses and those of the peers that
 * it posts to, and the reader joins the two.
 *
 * A peer's address is asked of the provider at the first post, since most of a large job's address
 * vector is never used.
 */
#ifndef LFI_FABRIC_PEERS_H
#define LFI_FABRIC_PEERS_H

#include "fabric/object.h"

/* These follow an object's life, under the library's lock. */
void peers_open(struct object *object, const struct adoption *adoption);
void peers_bind(struct object *object, const struct object *bound);
void peers_free(struct object *object);

/* For an endpoint that has just got its address. */
void peers_note_name(struct object *endpoint);

/* For a post that succeeded. */
void peers_note_post(const struct object *endpoint, const struct call *call);

/* What struct pending_slot holds for a post to @peer. */
uint32_t peers_book_number(const struct object *endpoint);
uint64_t peers_plain_address(const struct object *endpoint, uint64_t peer);

/* The manager of fi_av_remove(), after which an fi_addr_t may be given to another peer. */
int peers_remove(struct fid_av *av, fi_addr_t *addresses, size_t count, uint64_t flags);

#endif
