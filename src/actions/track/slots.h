/* The slots in the result file that list pending ops. Each thread keeps some free ones at hand. */
#ifndef LFI_ACTIONS_TRACK_SLOTS_H
#define LFI_ACTIONS_TRACK_SLOTS_H

#include "results/layout_track.h"

#define MAX_SLOTS 65536

void slots_start(void);
/* For each new result file. */
void slots_reset(void);

/* For a thread that has a state. NULL if all are in use. */
struct pending_slot *slots_take(void);
/* Readers stop seeing it. */
void slots_give_back(struct pending_slot *slot);

#endif
