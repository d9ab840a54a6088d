/* What follows a call, besides counting it. The fast shims inline this with their op's constants.
 */
#ifndef LFI_FABRIC_OUTCOME_H
#define LFI_FABRIC_OUTCOME_H

#include "actions/record.h"
#include "fabric/completions/completions.h"
#include "fabric/peers.h"

/* @object is not touched unless the op is a post or @gives_entries, since it may be closed. */
static ALWAYS_INLINE void observe_outcome(const struct object *object,
					  const struct posting *posting, struct call *call,
					  uint32_t traits, bool gives_entries)
{
	if ((traits & (OP_POST | OP_COLLECTIVE)) && posting->entry)
		posting_end(posting, call);
	if (gives_entries && object->completions)
		completions_watch(object, call);
	if (call->observations & OBSERVE_RECORD)
		record_call(call, gives_entries ? object->entry_size : 0);
	if ((traits & OP_POST) && (call->observations & (OBSERVE_PEER | OBSERVE_TRACK)) &&
	    call->result >= 0)
		peers_note_post(object, call);
}

#endif
