#include "actions/link/settle.h"

#include <poll.h>
#include <sys/param.h>

#include "actions/link/lanes.h"
#include "actions/link/pump.h"
#include "base/clock.h"
#include "base/say.h"
#include "objects/granted.h"
#include "runtime/lock.h"

/* For a provider that answers -FI_EAGAIN, as while a peer is slow to accept a connection. */
#define POSTING_PATIENCE_NS (10 * NS_PER_S)
/* For the end of a send that the provider has, which a peer that is gone never answers. */
#define FLYING_PATIENCE_NS (2 * NS_PER_S)
/* For a transmit that the program does not take for sent, and may have given up on. */
#define COURTESY_NS NS_PER_S
/* A sleep overshoots by the timer slack and a wake-up. */
#define OVERSHOOT_NS (80 * NS_PER_US)
/* The top of an fi_addr_t may pick a context of a scalable endpoint. */
#define CONTEXT_BITS 16

bool settle_pause(uint64_t most_ns, const sigset_t *mask)
{
	KEEP_ERRNO();
	const uint64_t ns = ns_between(clock_monotonic() + OVERSHOOT_NS, pump_next_ns());
	const struct timespec time = { 0, (long)MIN(ns, MIN(most_ns, NS_PER_MS)) };
	bool is_whole;

	lock_drop(&(enum lock){ LOCK_LINK });
	is_whole = !ppoll(NULL, 0, &time, mask);
	if (!time.tv_nsec)
		sched_yield();
	lock_take(LOCK_LINK);
	return is_whole;
}

static bool uses_region(const struct transmit *transmit, const struct fid_mr *region)
{
	for (enum post_part part = 0; region->mem_desc && part < PART_COUNT; part++) {
		for (size_t i = post_segment_count(&transmit->post, part); i--;) {
			if (post_segment(&transmit->post, part, i).desc == region->mem_desc)
				return true;
		}
	}
	return false;
}

static bool uses_av(const struct object *endpoint, const struct object *av)
{
	for (; kind_is_fid_ep(endpoint->kind); endpoint = endpoint->parent) {
		for (const struct object_binding *binding = ACQUIRE(&endpoint->bindings); binding;
		     binding = binding->next) {
			if (binding->object == av)
				return true;
		}
	}
	return false;
}

static bool loses_peer(const struct transmit *transmit, const struct call *call)
{
	const struct av_remove_arguments *remove = &call->arguments->av_remove;

	for (size_t i = 0; remove->fi_addr && i < remove->count; i++) {
		if (!((remove->fi_addr[i] ^ transmit->peer) << CONTEXT_BITS))
			return uses_av(transmit->object, call->object);
	}
	return false;
}

static bool is_of(const struct transmit *transmit, const struct object *endpoint)
{
	return transmit->object == endpoint || transmit->to.endpoint->object == endpoint;
}

/* With no @call, the process ends. */
static bool is_affected(const struct transmit *transmit, const struct call *call)
{
	if (!call)
		return transmit->is_accepted;
	if (call->op == OP_av_remove)
		return loses_peer(transmit, call);
	/* The provider would count a flying send on top of the new value. */
	if (call->op == OP_cntr_set)
		return !transmit->lane && transmit_counter(transmit) == call->object->counter;
	if (call->object->kind == KIND_REGION)
		return transmit->lane && uses_region(transmit, (struct fid_mr *)call->object->fid);
	return is_of(transmit, call->object);
}

static bool closes_endpoint(const struct call *call)
{
	return call->op == OP_setup_close && kind_is_fid_ep(call->object->kind);
}

/* Endpoints of one process share shm's mappings, so a send to one that is closed crashes. */
static bool may_lose_target(const struct transmit *transmit, const struct call *call)
{
	return call && closes_endpoint(call) && transmit_is_in_memory(transmit) &&
	       !strcmp(transmit->object->channel->provider, call->object->channel->provider);
}

/* What the call still has to wait for. */
struct backlog {
	size_t count;
	uint64_t patience_ns;
	bool is_on_link; /* some transmit is not due yet, so the provider is not the cause */
};

static void add_lane(struct backlog *backlog, const struct lane *lane, const struct call *call,
		     uint64_t courtesy_ns)
{
	uint64_t due_ns = 0;

	for_each_transmit(transmit, &lane->transmits, BY_LANE) {
		if (transmit_is_cut_off(transmit))
			break;
		due_ns = MAX(due_ns, transmit->due_ns);
		if (!(is_affected(transmit, call) || may_lose_target(transmit, call)) ||
		    (!transmit->is_accepted && MAX(due_ns, clock_monotonic()) > courtesy_ns))
			continue;
		transmit->is_last = transmit->is_accepted && is_affected(transmit, call);
		backlog->count++;
		backlog->patience_ns = POSTING_PATIENCE_NS;
		backlog->is_on_link |= lane->transmits.first->due_ns > clock_monotonic();
	}
}

static struct backlog backlog_of(const struct call *call, uint64_t courtesy_ns)
{
	struct backlog backlog = { 0, FLYING_PATIENCE_NS, false };

	for (const struct lane *lane = stages.lanes; lane; lane = lane->next)
		add_lane(&backlog, lane, call, courtesy_ns);
	for_each_transmit(transmit, &stages.flying, BY_STAGE)
		backlog.count += is_affected(transmit, call);
	return backlog;
}

/* The peer may be an endpoint that only this thread serves. */
static void drive_domain(const struct call *call)
{
	const struct object *domain = call ? object_above(call->object, KIND_DOMAIN) : NULL;
	const uint32_t threading = domain ? MEMBER(domain->granted, threading) : FI_THREAD_UNSPEC;
	struct fi_cq_tagged_entry unused;

	if ((threading != FI_THREAD_SAFE && threading != FI_THREAD_DOMAIN) || !domain->pending)
		return;
	for (const struct cq_state *cq = domain->pending->cqs; cq; cq = cq->next) {
		struct fid_cq *fid = (struct fid_cq *)cq->object->fid;

		if (fid && RELAXED_LOAD(&cq->is_followed))
			REAL(cq_read, fid)(fid, &unused, 0);
	}
}

static void await(const struct call *call)
{
	const uint64_t courtesy_ns = clock_monotonic() + COURTESY_NS;
	struct backlog last = { 0, 0, false };
	uint64_t since_ns = 0;
	static bool said;

	for (;;) {
		const struct backlog backlog = backlog_of(call, courtesy_ns);
		const uint64_t now = clock_monotonic();

		if (backlog.count != last.count || backlog.patience_ns != last.patience_ns ||
		    backlog.is_on_link)
			since_ns = now;
		last = backlog;
		if (!backlog.count || now - since_ns > backlog.patience_ns)
			break;
		if (now > courtesy_ns + COURTESY_NS && !said) {
			say("%s waits for a link to deliver what the program takes for sent",
			    call ? op_infos[call->op].name : "exit");
			said = true;
		}
		settle_pause(NS_PER_MS, NULL);
		if (!backlog.is_on_link)
			drive_domain(call);
		pump_run();
	}
	if (call && call->op == OP_cntr_set)
		return;
	for_each_transmit(transmit, &stages.flying, BY_STAGE) {
		if (is_affected(transmit, call) && !transmit->is_orphan) {
			transmit->is_orphan = true;
			schedule_note_lost(transmit);
		}
	}
}

static bool takes_something_away(const struct call *call)
{
	return closes_endpoint(call) || call->op == OP_av_remove || call->op == OP_cm_shutdown ||
	       call->op == OP_cntr_set ||
	       (call->op == OP_setup_close && call->object->kind == KIND_REGION &&
		call->object->fid);
}

void settle_before(const struct call *call)
{
	if (!takes_something_away(call))
		return;
	await(call);
	for_each_transmit(transmit, &stages.kept, BY_STAGE) {
		if (is_affected(transmit, call))
			pump_abandon(transmit, FATE_DISCARDED, FI_ECANCELED);
	}
	if (closes_endpoint(call)) {
		for_each_transmit(transmit, &stages.returning, BY_STAGE) {
			if (is_of(transmit, call->object))
				pump_return(transmit);
		}
		for_each_transmit(transmit, &stages.flying, BY_STAGE) {
			if (!is_of(transmit, call->object))
				continue;
			list_remove(&stages.flying, BY_STAGE, transmit);
			list_insert(&stages.closing, BY_STAGE, NULL, transmit);
			RELEASE(&transmit->is_flying, false);
			copy_before_close(&transmit->copy, call->object);
		}
	}
	pump_run();
}

void settle_after_close(void)
{
	for_each_transmit(transmit, &stages.closing, BY_STAGE)
		transmit_free(transmit);
	stages.closing = (struct transmit_list){ NULL, NULL };
}

void settle_at_exit(void)
{
	await(NULL);
}

bool settle_cancel(const struct call *call)
{
	const struct endpoint_state *endpoint = call->object->endpoint;
	const void *context = call->arguments->setup_cancel.context;

	for_each_transmit(transmit, &stages.kept, BY_STAGE) {
		if (!endpoint || !context || transmit->to.endpoint != endpoint->root ||
		    transmit->own_context != context || transmit->is_accepted)
			continue;
		pump_abandon(transmit, FATE_CANCELLED, FI_ECANCELED);
		pump_run();
		return true;
	}
	return false;
}
