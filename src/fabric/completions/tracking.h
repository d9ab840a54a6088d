/* The `track` action: ledger entries that also show in the result file. */
#ifndef LFI_FABRIC_COMPLETIONS_TRACKING_H
#define LFI_FABRIC_COMPLETIONS_TRACKING_H

#include "fabric/completions/ledger.h"
#include "fabric/object.h"
#include "results/layout_track.h"

/* For each new result file. */
void tracking_open(void);

/* Before the ledger is locked: readies @post, and its slot's contents, for tracking_list(). */
void tracking_prepare(struct entry *post, struct pending_slot *contents,
		      const struct object *endpoint, struct call *call);

/* These need the ledger's lock. The first may let go of it for a while. */
void tracking_find_room(struct ledger *ledger);
void tracking_list(struct ledger *ledger, struct entry *entry, const struct pending_slot *contents);
void tracking_unlist(struct ledger *ledger, struct entry *entry);
void tracking_note_latency(const struct entry *entry, uint64_t now_ns);

/* Counts a post that the provider took, and that found no slot. */
void tracking_note_overflow(void);

/* The time, for tracking_note_latency(). It also shows that the process was alive then. */
uint64_t tracking_now(void);

/* Counts a post that has no completion, and so cannot be listed. */
void tracking_note_unsignalled(void);

/* More free slots than this, left from a burst, are due to the other domains. */
#define MAX_FREE_SLOTS 1024

/* Keeps a ledger's free slots for any domain. The ledger's lock is not held. */
void tracking_take_back(struct ledger *ledger);

#endif
