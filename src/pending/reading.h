/* Reading a CQ on which followed posts complete. */
#ifndef LFI_PENDING_READING_H
#define LFI_PENDING_READING_H

#include "pending/queue.h"
#include "pending/waking.h"

/* The handler of fi_cq_read(), fi_cq_readfrom(), fi_cq_sread() and fi_cq_sreadfrom(). */
int64_t reading_read(struct call *call);

/* A counter's reader will fetch as the program does: with fi_cq_readfrom() only if it asks for
 * @sources. */
static ALWAYS_INLINE void reading_note_kind(struct cq_state *cq, const fi_addr_t *sources)
{
	if (unlikely(RELAXED_LOAD(&cq->wants_sources) != (sources != NULL)))
		RELAXED_STORE(&cq->wants_sources, sources != NULL);
}

/*
 * For a shim that has made the program's own read, which does not block, of a CQ that no rule had
 * altered. Takes what the provider returned, and returns what the program gets.
 */
static ALWAYS_INLINE int64_t reading_filter(struct cq_state *cq, struct entries entries,
					    int64_t result)
{
	size_t passed;

	if (result <= 0) {
		if (pending_watcher)
			pending_watcher->polled();
		return result;
	}
	passed = queue_admit(cq, entries, (size_t)result, true);
	if (likely(passed == (size_t)result))
		return result;
	waking_signal_sleepers(cq);
	return passed ? (int64_t)passed : -FI_EAGAIN;
}

/*
 * Fetches and holds what the provider has, for a @call that is no read: so that a counter can show
 * the failures in it, or a link's transmits get on. Another thread may just have taken one; with
 * @must_be_current, this waits until that is held too.
 */
void reading_fetch_aside(const struct call *call, struct cq_state *cq, bool must_be_current);

#endif
