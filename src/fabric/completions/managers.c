/* Only the queues, counters and endpoints that a completion rule reaches get these. */
#include "fabric/managers.h"

#include "fabric/completions/counter.h"
#include "fabric/completions/posting.h"
#include "fabric/completions/reading.h"

static bool holds(const struct object *object, enum op op)
{
	const struct queue *queue = object->completions;

	(void)op;
	return queue && RELAXED_LOAD(&queue->holds);
}

static bool is_watched(const struct object *object, enum op op)
{
	const struct counter *counter = object->completions;

	(void)op;
	return counter && RELAXED_LOAD(&counter->is_watched);
}

static bool may_be_stuck(const struct object *object, enum op op)
{
	(void)op;
	return object->completions && object->channel->fails_completions;
}

static bool has_queues_that_hold(const struct object *fabric, enum op op)
{
	(void)op;
	return fabric->channel->provider->alters;
}

#define OF_QUEUES(id, function) MANAGER(id, function, .is_needed = holds, .before_hooks = true)
#define OF_COUNTERS(id, function) MANAGER(id, function, .is_needed = is_watched)

const struct manager completion_managers[OP_COUNT] = {
	OF_QUEUES(cq_read, reading_read),
	OF_QUEUES(cq_readfrom, reading_readfrom),
	OF_QUEUES(cq_sread, reading_sread),
	OF_QUEUES(cq_sreadfrom, reading_sreadfrom),
	OF_QUEUES(cq_readerr, reading_readerr),
	MANAGER(cq_strerror, reading_strerror, .is_needed = holds),
	MANAGER(cq_signal, reading_signal, .is_needed = holds),
	MANAGER(setup_trywait, reading_trywait, .is_needed = has_queues_that_hold),
	MANAGER(setup_cancel, posting_cancel, .is_needed = may_be_stuck, .before_hooks = true),
	OF_COUNTERS(cntr_read, counter_read),
	OF_COUNTERS(cntr_readerr, counter_readerr),
	OF_COUNTERS(cntr_set, counter_set),
	OF_COUNTERS(cntr_seterr, counter_seterr),
	OF_COUNTERS(cntr_wait, counter_wait),
};
