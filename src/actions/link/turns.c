#include "actions/link/turns.h"

#include <sys/param.h>

#include "actions/link/keep.h"
#include "actions/link/lanes.h"
#include "actions/link/pump.h"
#include "actions/link/settle.h"
#include "actions/link/timer.h"
#include "base/unwind.h"
#include "pending/timeout.h"
#include "runtime/lock.h"

/* A wait that is done by polling sleeps for this part of the time that it has lasted. */
#define PAUSE_DIVISOR 32

struct wait {
	struct call *call;
	carry_fn *carry;
	const void *data;
	int *timeout;
	union arguments given;
	uint64_t errors; /* of a counter */
};

static int *timeout_of(const struct call *call)
{
	union arguments *given = call->arguments;

	switch (call->op) {
	case OP_cq_sread:
		return &given->cq_sread.timeout;
	case OP_cq_sreadfrom:
		return &given->cq_sreadfrom.timeout;
	case OP_cntr_wait:
		return &given->cntr_wait.timeout;
	case OP_eq_sread:
		return &given->eq_sread.timeout;
	default:
		return &given->setup_wait.timeout;
	}
}

/* Returns whether the wait is over. */
static bool wait_once(struct wait *wait, int timeout, bool is_busy)
{
	struct call *call = wait->call;

	*call->arguments = wait->given;
	*wait->timeout = timeout;
	wait->carry(call, wait->data, is_busy);
	/* sockets answers a CQ's wait that runs out as one that is signalled. */
	return call->was_signalled ||
	       (call->result != -FI_EAGAIN && call->result != -FI_ETIMEDOUT &&
		(call->result != -FI_ECANCELED || !call->object->cq));
}

/* A counter's wait ends for the errors that come while it runs, and so misses those between two. */
static bool counter_has_failed(struct wait *wait)
{
	struct fid_cntr *cntr = wait->call->arguments->fid;
	const uint64_t earlier = wait->errors;

	if (wait->call->op != OP_cntr_wait)
		return false;
	wait->errors = REAL(cntr_readerr, cntr)(cntr);
	if (wait->errors <= earlier)
		return false;
	wait->call->result = -FI_EAVAIL;
	return true;
}

static void drop_lock(void *unused)
{
	(void)unused;
	if (lock_is_mine(LOCK_LINK))
		lock_drop(&(enum lock){ LOCK_LINK });
}

/* No thread may sleep in a provider that lfi is about to call. Returns whether the wait is over. */
static bool poll_while_busy(struct wait *wait, uint64_t deadline_ns)
{
	const uint64_t start_ns = clock_monotonic();
	struct unwind_guard guard;
	bool is_over = false;
	sigset_t usual;

	/* A signal must end the wait, so it may come only where that is noticed. */
	signals_block(&usual);
	unwind_guard_begin(&guard, drop_lock, NULL);
	lock_take(LOCK_LINK);
	counter_has_failed(wait);
	while (!is_over && pump_is_busy()) {
		uint64_t now;

		pump_if_due(true);
		is_over = wait_once(wait, 0, true) || counter_has_failed(wait);
		now = clock_monotonic();
		is_over |= now >= deadline_ns;
		if (!is_over && pump_is_busy())
			is_over = !settle_pause(
					  MIN((now - start_ns) / PAUSE_DIVISOR, deadline_ns - now),
					  &usual) &&
				  wait->call->object->kind == KIND_CQ;
	}
	is_over = is_over || counter_has_failed(wait);
	unwind_guard_end(&guard, true);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	return is_over;
}

/* Without a timer, it must wake for what other threads leave with a link meanwhile. */
static void block(struct call *call, carry_fn *carry, const void *data)
{
	struct wait wait = { call, carry, data, timeout_of(call), *call->arguments, UINT64_MAX };
	const uint64_t deadline_ns = timeout_deadline(*wait.timeout);

	while (!pump_is_busy() || !poll_while_busy(&wait, deadline_ns)) {
		const int left = timeout_left(deadline_ns, clock_monotonic());
		const bool is_last =
			timer_is_allowed() || (left >= 0 && left <= UNWAKEABLE_WAIT_MS);

		if (wait_once(&wait, is_last ? left : UNWAKEABLE_WAIT_MS, false) || is_last)
			return;
	}
}

/* The program would sleep through what no descriptor announces. */
static bool forbids_sleep(void)
{
	return pump_is_busy() && (!timer_is_allowed() || stages.returning.first);
}

static void take_turn(struct call *call, carry_fn *carry, const void *data)
{
	HOLD(LOCK_LINK);

	pump_if_due(!(op_infos[call->op].traits & OP_POST));
	if ((op_infos[call->op].traits & OP_TRANSMIT) && keep_transmit(call))
		return;
	if (call->op == OP_setup_cancel && settle_cancel(call))
		return;
	settle_before(call);
	carry(call, data, true);
	settle_after_close();
	if (call->op == OP_setup_trywait && !call->result && forbids_sleep())
		call->result = -FI_EAGAIN;
}

void turns_take(struct call *call, carry_fn *carry, const void *data)
{
	if (op_blocks(call->op) && (pump_is_busy() || !timer_is_allowed()))
		block(call, carry, data);
	else if (!op_blocks(call->op) && (call->link_count || pump_is_busy()))
		take_turn(call, carry, data);
	else
		carry(call, data, false);
}
