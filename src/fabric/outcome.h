/* What follows a call, besides counting it. The fast shims inline this with their op's constants.
 */
#ifndef LFI_FABRIC_OUTCOME_H
#define LFI_FABRIC_OUTCOME_H

#include "actions/record.h"
#include "fabric/completions/completions.h"
#include "fabric/completions/posting.h"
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
	if (call->observations & OBSERVE_RECORD) {
		if ((traits & OP_POST) && !call->result && !(call->hot.post_flags & FI_PEEK))
			record_post(call);
		else
			record_call(call, gives_entries ? object->entry_size : 0);
	}
	if (!(traits & OP_POST) || call->result < 0)
		return;
	/* An inject is never outstanding, so it skips posting_begin() and needs no peer's name. */
	if ((traits & OP_INJECT) && (call->observations & OBSERVE_TRACK))
		posting_end_probe(object);
	if (call->observations & (OBSERVE_PEER | (traits & OP_INJECT ? 0 : OBSERVE_TRACK)))
		peers_note_post(object, call);
}

#endif
