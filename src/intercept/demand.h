/* demand=yes: a provider seems to require the mode bits that the program offered to support. */
#ifndef LFI_INTERCEPT_DEMAND_H
#define LFI_INTERCEPT_DEMAND_H

#include "objects/object.h"
#include "ops/call.h"

/* Alters those of the @answers to the program's own call that a demanding rule selects. */
void demand_of_answers(uint32_t version, uint64_t flags, const struct fi_info *hints,
		       struct fi_info *answers);

/* Makes a call that opens an object on @channel from @info, which may be NULL. */
int64_t demand_open(const struct call *call, const struct channel *channel,
		    const struct fi_info *info);
/* Notes what the connection requests of @listener must require. It may be NULL. */
void demand_note_listener(struct object *listener, const struct fi_info *info);

/* The handler of fi_eq_read() and fi_eq_sread(), and whether any queue needs it. */
int64_t demand_read_event(struct call *call);
bool demand_is_made(void);

#endif
