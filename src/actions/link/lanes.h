/* Where transmits are stored, and their order. The caller holds LOCK_LINK. */
#ifndef LFI_ACTIONS_LINK_LANES_H
#define LFI_ACTIONS_LINK_LANES_H

#include "actions/link/transmit.h"

extern struct stages {
	struct transmit_list kept;	/* in the order of the program's calls */
	struct transmit_list flying;	/* eager sends whose real completions are to come */
	struct transmit_list returning; /* by due time: their counters do not show them yet */
	struct transmit_list closing;	/* flying sends of the endpoint that is being closed */
	struct lane *lanes;		/* none is empty */
	size_t copied_bytes;
} stages;

/* At the list's start if @earlier is NULL. */
void list_insert(struct transmit_list *list, enum list_kind kind, struct transmit *earlier,
		 struct transmit *transmit);
void list_remove(struct transmit_list *list, enum list_kind kind, struct transmit *transmit);

/* All zeros. NULL if there is no room. */
struct transmit *transmit_new(void);
void transmit_free_copy(struct transmit *transmit);
/* For one that is on no list. */
void transmit_free(struct transmit *transmit);
/* Needs no lock. NULL unless @context is one of lfi's, whether it is still in use or not. */
struct transmit *transmit_of(void *context);

/* NULL if nothing is kept for that peer. */
struct lane *lane_find(const struct endpoint_state *endpoint, uint64_t peer);
/* Adds @transmit, which has its due time, to those that are kept. False without memory. */
bool lane_enter(struct transmit *transmit, uint64_t peer);
/* The lane goes with its last transmit. */
void lane_leave(struct transmit *transmit);

/* In the child of a fork. It calls no provider. */
void lanes_leave_parent(void);

#endif
