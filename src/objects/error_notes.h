/* Keeps each error in the result file by its code. The reader judges which are failures. */
#ifndef LFI_OBJECTS_ERROR_NOTES_H
#define LFI_OBJECTS_ERROR_NOTES_H

#include "objects/object.h"
#include "ops/call.h"
#include "results/layout_errors.h"

/* Counts one error. Of @seen, the name, the count and the time are not used. @endpoint, if any, has
 * its peer. */
void error_note(const struct error_chunk *seen, const struct object *endpoint);

/* The program has read what -FI_EAVAIL announced. */
void error_note_entry_read(void);

/* For a shim that has no struct call: notes the negative @result, and returns it. */
int64_t error_note_result(const struct counts_chunk *counts, int64_t result);

/* Notes @error, with the post's peer, tag and size. @flags are enum error_flag. */
void error_note_call(const struct call *call, uint32_t channel, int32_t error, uint32_t flags);

/* The handler of fi_eq_readerr(). */
int64_t error_note_event(struct call *call);

#endif
