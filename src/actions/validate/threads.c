#include "actions/validate/threads.h"

#include "actions/validate/findings.h"

/* FI_THREAD_FID and FI_THREAD_ENDPOINT, which the headers of libfabric 2 deprecate. */
#define THREAD_FID 2
#define THREAD_ENDPOINT 5

static const char fid_model[] = "FI_THREAD_FID";

static __attribute__((noinline)) void note_clash(const struct checked_call *checked,
						 const struct object *object, const char *model,
						 const struct other_call *theirs)
{
	const struct other_call other = { RELAXED_LOAD(&theirs->caller),
					  RELAXED_LOAD(&theirs->op) };

	FOUND_WITH(checked, THREADING, "fi_domain(3)", other,
		   "%s is called while another thread is in %s with the same %s, which %s forbids",
		   name_of(checked), op_infos[other.op].name, kind_infos[object->kind].name, model);
}

static void occupy(struct checked_call *checked, const struct object *object, const char *model)
{
	const bool is_apart = model == fid_model && (op_infos[checked->call.op].traits & OP_RECV);
	struct seat *seat = object->validated ? &object->validated->seats[is_apart] : NULL;
	struct thread *occupant = seat ? RELAXED_LOAD(&seat->occupant) : NULL;

	if (!seat || occupant == here.thread)
		return;
	/* A thread that was cancelled in a poll has never left it. */
	if (occupant && !ACQUIRE(&occupant->in_use))
		__atomic_compare_exchange_n(&seat->occupant, &occupant, NULL, false,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	if (likely(seat_take(seat, checked->call.op, checked->call.caller)))
		checked->occupied[checked->occupied_count++] = seat;
	else
		note_clash(checked, object, model, &seat->call);
}

/* A post shares its CQ and its counter with their readers, and with the other posts there. */
static void occupy_completion(struct checked_call *checked)
{
	static const char model[] = "FI_THREAD_COMPLETION";
	const struct counter_state *counter =
		checked->is_post ? counter_for(checked->to.endpoint, checked->to.flags) : NULL;

	if (!kind_is_fid_ep(checked->call.object->kind))
		occupy(checked, checked->call.object, model);
	if (checked->is_post && checked->to.cq)
		occupy(checked, checked->to.cq->object, model);
	if (counter)
		occupy(checked, counter->object, model);
}

void threads_enter(struct checked_call *checked)
{
	const struct object *object = checked->call.object, *domain = object->validated->domain;
	const uint32_t model = MEMBER(domain->granted, threading);

	if (model == FI_THREAD_DOMAIN)
		occupy(checked, domain, "FI_THREAD_DOMAIN");
	else if (model == FI_THREAD_COMPLETION)
		occupy_completion(checked);
	else if (model == THREAD_FID)
		occupy(checked, object, fid_model);
	else if (model == THREAD_ENDPOINT)
		occupy(checked, object, "FI_THREAD_ENDPOINT");
}
