/* When a transmit is due, and what each link has achieved. The caller holds LOCK_LINK. */
#ifndef LFI_ACTIONS_LINK_SCHEDULE_H
#define LFI_ACTIONS_LINK_SCHEDULE_H

#include "actions/link/transmit.h"

/* NULL without memory. */
struct link *link_of(struct live_rule *rule);

/* Follows the links as they go down and come up. Returns whether one that is down holds any. */
bool schedule_follow_links(uint64_t now);

bool transmit_meets_down_link(const struct transmit *transmit);
/* Whether it waits for a link that only a command can bring up. */
bool transmit_is_cut_off(const struct transmit *transmit);

/* Sets the due time of a new transmit that has its hops, and counts it as held. */
void schedule_add(struct transmit *transmit, uint64_t now);
/* How long its answer takes. */
uint64_t schedule_way_back(const struct transmit *transmit);

enum fate {
	FATE_POSTED,
	FATE_CANCELLED,
	FATE_DISCARDED,
	FATE_REFUSED, /* lfi could not keep it after all */
};

/* Before the transmit leaves its lane. */
void schedule_remove(const struct transmit *transmit, enum fate fate, uint64_t now);

/* For a send that was posted, but that the provider has not finished when it must. */
void schedule_note_lost(const struct transmit *transmit);

void schedule_leave_parent(void);

#endif
