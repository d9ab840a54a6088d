#include "actions/validate/repeats.h"

#include <sys/param.h>

struct thread_area repeats_area = { .size = 4 * sizeof(struct clean_post) };
uint64_t repeats_epoch = 1;

_Static_assert(4 * sizeof(struct clean_post) <= THREAD_AREA_BYTES / 8, "the area is too large");

void repeats_start(void)
{
	thread_area_add(&repeats_area);
}

/* Without a descriptor, any buffer will do unless one is required. */
static bool note_region(struct clean_post *clean, const struct checked_call *checked)
{
	const struct object *endpoint = checked->call.object;

	clean->heeds_desc = granted_heeds_desc(endpoint->granted);
	clean->region = (struct region_facts){ .end = UINTPTR_MAX };
	if (!clean->heeds_desc || post_infos[checked->call.op].is_inject)
		return true;
	if (!checked->descs[0])
		return !(endpoint->granted->mr_mode & FI_MR_LOCAL);
	return descriptors_find(&clean->region, post_segment(&checked->post, PART_MAIN, 0),
				checked->to.flags & COUNTER_FLAGS, endpoint->validated->domain);
}

void repeats_note(const struct checked_call *checked, bool is_clean)
{
	const struct call *call = &checked->call;
	const struct validated *root;
	struct clean_post *clean;
	bool is_like_last;

	if (!is_clean || !checked->is_post || !may_repeat(call->op) ||
	    (is_checked(checked, CHECK_BUFFER_CHANGED) && checked->to.is_signalled &&
	     (checked->to.flags & (FI_SEND | FI_WRITE))))
		return;
	root = checked->to.endpoint->object->validated;
	clean = clean_post_for(call->op);
	is_like_last = clean->epoch == checked->epoch &&
		       clean->checked.call.object == call->object &&
		       clean->checked.call.op == call->op;
	clean->epoch = 0;
	if (!root || !find_only_seat(call->object, &clean->seat) || !note_region(clean, checked))
		return;
	clean->least_bytes = MIN(call->hot.bytes, is_like_last ? clean->least_bytes : UINT64_MAX);
	clean->most_bytes = MAX(call->hot.bytes, is_like_last ? clean->most_bytes : 0);
	clean->has_more_checks = context_mode_of(checked) ||
				 call->object->granted->resource_management == FI_RM_DISABLED;
	clean->has_open_batch = &root->has_open_batch[is_receive(checked->to.flags)];
	clean->was_refused = false;
	clean->checked = *checked;
	clean->checked.checksum = NULL;
	clean->epoch = checked->epoch;
}
