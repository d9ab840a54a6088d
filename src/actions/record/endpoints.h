/* What a reader must know of an endpoint to pair its posts with completions and with its peers'. */
#ifndef LFI_ACTIONS_RECORD_ENDPOINTS_H
#define LFI_ACTIONS_RECORD_ENDPOINTS_H

#include "objects/object.h"

/* Differs for each result file of the process and its forebears, and is never 0. */
extern uint32_t endpoints_file;

void endpoints_publish(void);
/* At a post: only by the first are its bindings sure to be made. */
void endpoints_note(struct object *endpoint);

static ALWAYS_INLINE bool endpoints_has(const struct object *endpoint)
{
	return RELAXED_LOAD(&endpoint->recorded_in) == endpoints_file;
}

#endif
