#include "fabric/completions/reading.h"

#include <string.h>

#include "base/clock.h"
#include "fabric/completions/queue.h"
#include "fabric/completions/timeout.h"
#include "fabric/dispatch.h"

/* A provider's wait is coarse and may overshoot, so the last of a hold is polled. */
#define POLLED_NS (NS_PER_MS / 2)
/* About what one more read takes, which would overshoot a hold that ends sooner. */
#define LINGER_NS 400

static struct queue *queue_of(const struct fid_cq *cq)
{
	return object_of(cq)->completions;
}

/* Providers differ in how a wait says that it timed out or was signalled. */
static bool only_found_nothing(ssize_t result)
{
	return result >= 0 || result == -FI_EAGAIN || result == -FI_EAVAIL ||
	       result == -FI_ETIMEDOUT || result == -FI_ECANCELED;
}

/* False, at once, if that is too far off. */
static bool linger_until(uint64_t due_ns)
{
	uint64_t now = clock_monotonic();

	if (due_ns > now + LINGER_NS)
		return false;
	while (now < due_ns)
		now = clock_monotonic();
	return true;
}

static ssize_t read_now(struct fid_cq *cq, void *buffer, size_t count, fi_addr_t *sources)
{
	const struct read_style style = { .wants_source = sources };
	const ssize_t fetched = queue_fetch(queue_of(cq), &style, 0);
	uint64_t due_ns;
	ssize_t result = queue_take(queue_of(cq), buffer, count, sources, &due_ns);

	if (result == -FI_EAGAIN && due_ns != NEVER && linger_until(due_ns))
		result = queue_take(queue_of(cq), buffer, count, sources, &due_ns);
	return result == -FI_EAGAIN && !only_found_nothing(fetched) ? fetched : result;
}

ssize_t reading_read(struct fid_cq *cq, void *buffer, size_t count)
{
	return read_now(cq, buffer, count, NULL);
}

ssize_t reading_readfrom(struct fid_cq *cq, void *buffer, size_t count, fi_addr_t *sources)
{
	return read_now(cq, buffer, count, sources);
}

static int wait_ms(uint64_t deadline_ns, uint64_t due_ns)
{
	const uint64_t now = clock_monotonic();
	const int until_deadline = timeout_left(deadline_ns, now);
	uint64_t until_due;

	if (due_ns == NEVER)
		return until_deadline;
	until_due = due_ns > now + POLLED_NS ? (due_ns - now - POLLED_NS) / NS_PER_MS : 0;
	until_due = until_due < INT_MAX ? until_due : INT_MAX;
	return until_deadline >= 0 && until_deadline < (int)until_due ? until_deadline
								      : (int)until_due;
}

static ssize_t read_waiting(struct queue *queue, void *buffer, size_t count, fi_addr_t *sources,
			    const void *condition, int timeout)
{
	/* A threshold is only a hint, and lfi must hear of each completion as it comes. */
	const struct read_style style = { sources, true, condition ? (const void *)1 : NULL };
	const uint64_t deadline_ns = timeout_deadline(timeout);
	int wait = 0;

	for (;;) {
		const ssize_t fetched = queue_fetch(queue, &style, wait);
		uint64_t due_ns;
		const ssize_t result = queue_take(queue, buffer, count, sources, &due_ns);

		if (result != -FI_EAGAIN)
			return result;
		if (!only_found_nothing(fetched))
			return fetched;
		if (__atomic_exchange_n(&queue->signalled, false, __ATOMIC_ACQUIRE))
			return fetched == -FI_ECANCELED ? fetched : -FI_EAGAIN;
		if (!timeout_left(deadline_ns, clock_monotonic()))
			return fetched == -FI_ETIMEDOUT ? fetched : -FI_EAGAIN;
		if (queue->waits_by_yielding)
			sched_yield();
		else
			wait = wait_ms(deadline_ns, due_ns);
	}
}

ssize_t reading_sreadfrom(struct fid_cq *cq, void *buffer, size_t count, fi_addr_t *sources,
			  const void *condition, int timeout)
{
	struct queue *queue = queue_of(cq);
	ssize_t result;

	RELAXED_ADD(&queue->sleepers, 1);
	result = read_waiting(queue, buffer, count, sources, condition, timeout);
	RELAXED_ADD(&queue->sleepers, -1);
	return result;
}

ssize_t reading_sread(struct fid_cq *cq, void *buffer, size_t count, const void *condition,
		      int timeout)
{
	return reading_sreadfrom(cq, buffer, count, NULL, condition, timeout);
}

static uint32_t api_version(const struct object *object)
{
	while (object->parent)
		object = object->parent;
	return object->fid ? ((const struct fid_fabric *)object->fid)->api_version : 0;
}

/* Member by member, since the program's struct is only as long as its API version says. */
static void write_error(struct fi_cq_err_entry *entry, const struct held *held, uint32_t version)
{
	const bool is_cut = held->error == FI_ETRUNC;

	entry->op_context = held->entry.op_context;
	entry->flags = held->entry.flags;
	entry->len = is_cut ? held->entry.len / 2 : 0;
	entry->olen = is_cut ? held->entry.len - entry->len : 0;
	entry->buf = held->entry.buf;
	entry->data = held->entry.data;
	entry->tag = held->entry.tag;
	entry->err = held->error;
	entry->prov_errno = held->error;
	if (version < FI_VERSION(1, 5) || !entry->err_data_size)
		entry->err_data = NULL;
	else
		entry->err_data_size = 0;
	/* src_addr comes next, and older headers lack it. */
	if (version >= FI_VERSION(1, 20))
		memcpy((char *)entry + offsetof(struct fi_cq_err_entry, err_data_size) +
			       sizeof(size_t),
		       &held->source, sizeof(held->source));
}

ssize_t reading_readerr(struct fid_cq *cq, struct fi_cq_err_entry *entry, uint64_t flags)
{
	struct queue *queue = queue_of(cq);
	struct held error;
	ssize_t result = queue_take_error(queue, &error);

	if (result == 1)
		write_error(entry, &error, api_version(queue->object));
	if (result)
		return result;
	result = ONWARD(cq_readerr, cq, entry, flags);
	queue_note_real_error(queue, result > 0 ? entry : NULL);
	return result;
}

int reading_signal(struct fid_cq *cq)
{
	const struct object *object = object_find(cq);

	if (object && object->completions)
		RELEASE(&queue_of(cq)->signalled, true);
	return REAL(cq_signal, cq)(cq);
}

/* Asked last: the provider's answer clears the signal that lfi raises for a made-up completion. */
int reading_trywait(struct fid_fabric *fabric, struct fid **fids, int count)
{
	const int result = REAL(setup_trywait, fabric)(fabric, fids, count);

	for (int i = 0; !result && i < count; i++) {
		const struct object *object = object_find(fids[i]);
		struct queue *queue =
			object && object->kind == KIND_CQ ? object->completions : NULL;

		if (queue && !queue_allows_sleep(queue))
			return -FI_EAGAIN;
	}
	return result;
}
