#include "pending/counter.h"

bool counter_prepare(struct counter_state *counter)
{
	if (!RELAXED_LOAD(&counter->may_be_altered))
		return true;
	ORDERED_STORE(&counter->is_altered, true);
	return !ORDERED_LOAD(&counter->sleepers) || counter_has_adderr(counter);
}

void counter_add_success(struct counter_state *counter)
{
	KEEP_ERRNO();
	struct fid_cntr *cntr = (struct fid_cntr *)counter->object->fid;

	if (cntr && (!cntr->ops->add || REAL(cntr_add, cntr)(cntr, 1)))
		RELAXED_ADD(&counter->hidden, -1);
}

void counter_add_error(struct counter_state *counter)
{
	KEEP_ERRNO();
	struct fid_cntr *cntr = (struct fid_cntr *)counter->object->fid;

	RELAXED_STORE(&counter->has_unseen_error, true);
	if (!counter_has_adderr(counter) || REAL(cntr_adderr, cntr)(cntr, 1))
		RELAXED_ADD(&counter->own_errors, 1);
}

bool counter_catch_up(struct counter_state *counter)
{
	KEEP_ERRNO();
	struct fid_cntr *cntr = (struct fid_cntr *)counter->object->fid;
	const int64_t value =
		cntr ? (int64_t)REAL(cntr_read, cntr)(cntr) - RELAXED_LOAD(&counter->hidden) : 0;

	raise_to(&counter->shown, value > 0 ? (uint64_t)value : 0);
	return value >= (int64_t)RELAXED_LOAD(&counter->shown);
}
