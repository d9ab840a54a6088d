#include "actions/validate/waits.h"

#include "actions/validate/findings.h"

/* A program may look for completions between the posts of a batch. So many looks are a wait. */
#define POLLS_OF_A_WAIT 1000

/* By direction: the thread's last post with FI_MORE, which is open until any thread ends a batch.
 */
static THREAD_LOCAL struct {
	struct other_call post;
	uint64_t ended_before;
} batches[DIRECTION_COUNT];
static THREAD_LOCAL uint32_t polls;
static uint64_t batches_ended[DIRECTION_COUNT];

static void end_batch(struct validated *state, enum direction direction)
{
	bool *is_open = &state->has_open_batch[direction];

	if (unlikely(RELAXED_LOAD(is_open))) {
		RELAXED_STORE(is_open, false);
		RELAXED_ADD(&batches_ended[direction], 1);
	}
}

/* A post that fails ends the batch too, since the provider must then send what it has put off. */
void waits_note_post(const struct checked_call *checked, int64_t result)
{
	struct validated *state = checked->to.endpoint->object->validated;
	const enum direction direction =
		is_receive(checked->to.flags) ? DIRECTION_RECEIVE : DIRECTION_TRANSMIT;

	if (!state)
		return;
	if (likely(!(checked->call.hot.post_flags & FI_MORE)) || result < 0) {
		end_batch(state, direction);
	} else if (is_checked(checked, CHECK_UNENDED_BATCH)) {
		RELAXED_STORE(&state->has_open_batch[direction], true);
		batches[direction].post =
			(struct other_call){ checked->call.caller, checked->call.op };
		batches[direction].ended_before = RELAXED_LOAD(&batches_ended[direction]);
		polls = 0;
	}
}

bool waits_follow_batch(void)
{
	return batches[DIRECTION_TRANSMIT].post.caller || batches[DIRECTION_RECEIVE].post.caller;
}

void waits_check_wait_object(const struct checked_call *checked)
{
	const struct object *object = checked->call.object;
	const bool is_cq = object->kind == KIND_CQ;

	if (object->validated->lacks_wait_object)
		FOUND(checked, NO_WAIT_OBJECT, is_cq ? "fi_cq(3)" : "fi_cntr(3)",
		      "%s is called on a %s that was opened with FI_WAIT_NONE", name_of(checked),
		      is_cq ? "CQ" : "counter");
}

void waits_check_blocking(const struct checked_call *checked)
{
	for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
		const struct other_call post = batches[direction].post;

		batches[direction].post.caller = NULL;
		if (post.caller &&
		    batches[direction].ended_before == RELAXED_LOAD(&batches_ended[direction]))
			FOUND_WITH(
				checked, UNENDED_BATCH, "fi_msg(3)", post,
				"%s waits, but the last %s had FI_MORE, so the provider may not have begun it",
				name_of(checked), op_infos[post.op].name);
	}
}

/* It is written down now, since the process may end without another call. */
static void note_unread(const struct checked_call *checked)
{
	const struct violation finding = { .check = CHECK_UNREAD_ERROR,
					   .page = "fi_cq(3)",
					   .at = { checked->call.caller, checked->call.op },
					   .is_tentative = true };
	struct finding_chunk *chunk = finding_note(
		&finding, "%s returned -FI_EAVAIL, and the process ended without fi_cq_readerr",
		name_of(checked));

	if (!chunk)
		return;
	RELAXED_ADD(&chunk->if_ended, 1);
	RELAXED_STORE(&checked->call.object->validated->unread_by.caller, checked->call.caller);
	RELAXED_STORE(&checked->call.object->validated->unread_by.op, checked->call.op);
	chunk = __atomic_exchange_n(&checked->call.object->validated->unread, chunk,
				    __ATOMIC_RELAXED);
	if (chunk)
		RELAXED_ADD(&chunk->if_ended, UINT64_MAX);
}

void waits_note_poll(const struct checked_call *checked, int64_t result)
{
	const struct object *object = checked->call.object;

	if (unlikely(waits_follow_batch())) {
		polls = result > 0 && object->kind == KIND_CQ ? 0 : polls + 1;
		if (polls == POLLS_OF_A_WAIT)
			waits_check_blocking(checked);
	}
	if (unlikely(result == -FI_EAVAIL) && object->kind == KIND_CQ &&
	    !RELAXED_LOAD(&object->validated->unread) && is_checked(checked, CHECK_UNREAD_ERROR))
		note_unread(checked);
}

static bool take_unread(struct validated *state)
{
	struct finding_chunk *chunk = __atomic_exchange_n(&state->unread, NULL, __ATOMIC_RELAXED);

	if (chunk)
		RELAXED_ADD(&chunk->if_ended, UINT64_MAX);
	return chunk;
}

void waits_note_readerr(const struct checked_call *checked)
{
	take_unread(checked->call.object->validated);
}

void waits_check_close(const struct checked_call *checked)
{
	struct validated *state = checked->call.object->validated;

	for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++)
		end_batch(state, direction);
	if (take_unread(state))
		FOUND_WITH(
			checked, UNREAD_ERROR, "fi_cq(3)", state->unread_by,
			"a CQ is closed after %s returned -FI_EAVAIL, with no fi_cq_readerr since",
			op_infos[state->unread_by.op].name);
}
