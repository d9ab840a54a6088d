/* What the program learns from a counter, for the posts that complete nowhere else. */
#ifndef LFI_ACTIONS_TRACK_COUNTERS_H
#define LFI_ACTIONS_TRACK_COUNTERS_H

#include "pending/state.h"

/* A post has been accepted; @has_entry if it completes on a CQ too. */
void counters_note_post(struct counter_state *counter, bool has_entry);

/* The program's @call on @counter has given @result. */
void counters_note_call(struct counter_state *counter, const struct call *call, int64_t result);

#endif
