/*
 * With the quirk "completes": each post completes at once, on its endpoint's CQ and counter. CQs
 * have the tagged format.
 */
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "provider.h"

#define NAME_BYTES 32
#define PAUSE_US 500000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static uint32_t traits_of(enum op op)
{
	static const uint32_t traits[OP_COUNT] = {
#define OP(id, family, group, table, slot, name, ret, traits, ...) [OP_##id] = (traits),
#include "ops/table.def"
	};

	return traits[op];
}

void completions_post(enum op op, void *ep, uint64_t context)
{
	const struct state *state = state_of(ep);
	const bool receives = traits_of(op) & OP_RECV;
	struct fid_cntr *counter = receives ? state->receive_counter : state->counter;
	struct state *cq = state_of(state->cq);

	pthread_mutex_lock(&lock);
	if (cq->written - cq->taken == CQ_SIZE)
		give_up("a CQ has overrun");
	if (!(traits_of(op) & OP_INJECT))
		cq->entries[cq->written++ % CQ_SIZE] =
			(struct fi_cq_tagged_entry){ .op_context = (void *)context,
						     .flags = receives ? FI_RECV : FI_SEND };
	if (counter)
		state_of(counter)->successes++;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&lock);
}

static struct timespec deadline_of(int timeout)
{
	const int64_t ms = timeout < 0 ? INT32_MAX : timeout;
	struct timespec time;

	clock_gettime(CLOCK_REALTIME, &time);
	time.tv_nsec += ms % 1000 * 1000000;
	time.tv_sec += ms / 1000 + time.tv_nsec / 1000000000;
	time.tv_nsec %= 1000000000;
	return time;
}

static int64_t read_cq(struct state *cq, uint64_t buffer, size_t count, uint64_t sources)
{
	size_t taken = 0;

	if (cq->taken == cq->written)
		return -FI_EAGAIN;
	for (; taken < count && cq->taken < cq->written; taken++) {
		((struct fi_cq_tagged_entry *)buffer)[taken] = cq->entries[cq->taken++ % CQ_SIZE];
		if (sources)
			((fi_addr_t *)sources)[taken] = 0;
	}
	return (int64_t)taken;
}

static void await_entries(struct state *cq, uint64_t condition, int timeout)
{
	const size_t threshold = has(QUIRK_EFA) && condition ? *(const size_t *)condition : 1;
	const struct timespec deadline = deadline_of(timeout);

	while (cq->written - cq->taken < threshold && !cq->is_signalled &&
	       !pthread_cond_timedwait(&changed, &lock, &deadline))
		continue;
	cq->is_signalled = false;
}

static int await_counter(const struct state *counter, uint64_t threshold, int timeout)
{
	const struct timespec deadline = deadline_of(timeout);
	const uint64_t errors = counter->errors;

	while (counter->successes < threshold) {
		if (counter->errors != errors)
			return -FI_EAVAIL;
		if (pthread_cond_timedwait(&changed, &lock, &deadline))
			return -FI_ETIMEDOUT;
	}
	return 0;
}

static int64_t act(enum op op, const uint64_t *arguments)
{
	static uint64_t addresses;
	struct state *state = state_of((void *)arguments[0]);

	switch (op) {
	case OP_cq_sread:
		await_entries(state, arguments[3], (int)arguments[4]);
		/* fall through */
	case OP_cq_read:
		return read_cq(state, arguments[1], arguments[2], 0);
	case OP_cq_sreadfrom:
		await_entries(state, arguments[4], (int)arguments[5]);
		/* fall through */
	case OP_cq_readfrom:
		return read_cq(state, arguments[1], arguments[2], arguments[3]);
	case OP_cq_readerr:
		return -FI_EAGAIN;
	case OP_cq_signal:
		state->is_signalled =
			!has(QUIRK_CXI) && (!has(QUIRK_LOSES_SIGNALS) || ++state->signal_count > 4);
		return has(QUIRK_CXI) ? -FI_ENOSYS : 0;
	case OP_cq_strerror:
		return has(QUIRK_EFA) && arguments[2] ? (int64_t)arguments[2]
						      : (int64_t) "a code of the provider's own";
	case OP_cntr_read:
		return (int64_t)state->successes;
	case OP_cntr_readerr:
		return (int64_t)state->errors;
	case OP_cntr_add:
	case OP_cntr_set:
		state->successes = arguments[1] + (op == OP_cntr_add ? state->successes : 0);
		return 0;
	case OP_cntr_adderr:
	case OP_cntr_seterr:
		state->errors = arguments[1] + (op == OP_cntr_adderr ? state->errors : 0);
		return 0;
	case OP_cntr_wait:
		return await_counter(state, arguments[1], (int)arguments[2]);
	case OP_cm_getname:
		memset((void *)arguments[1], (int)++addresses, NAME_BYTES);
		*(size_t *)arguments[2] = NAME_BYTES;
		return 0;
	case OP_av_insert:
		*(fi_addr_t *)arguments[3] = state->written++;
		return 1;
	default:
		give_up("as on ucx, fi_av_lookup() crashes");
	}
}

bool completions_behave(enum op op, const uint64_t *arguments, int64_t *result)
{
	if (!(op >= OP_cq_read && op <= OP_cntr_seterr) && op != OP_cm_getname &&
	    op != OP_av_insert && op != OP_av_lookup)
		return false;
	pthread_mutex_lock(&lock);
	*result = act(op, arguments);
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&lock);
	if (has(QUIRK_SLOW_THREAD) && (traits_of(op) & OP_CQ_READ) && *result > 0 &&
	    gettid() != getpid())
		usleep(PAUSE_US);
	return true;
}
