/* Holds completions, data and order against the plan, and adds what was seen to the digest. */
#include <inttypes.h>
#include <string.h>

#include "mix.h"

#define KINDS (FI_MSG | FI_TAGGED | FI_RMA | FI_ATOMIC | FI_SEND | FI_RECV | FI_READ | FI_WRITE)

void op_fail(const struct op *op, const char *fault)
{
	static const char *const families[] = { "send",	  "tsend",	  "write",	   "read",
						"atomic", "fetch_atomic", "compare_atomic" };
	static const char *const forms[] = { "plain", "v", "msg", "inject", "data", "injectdata" };

	die("op %zu, %s (%s) of %zu bytes from node %u to %u with flags [%s]%s%s: %s", index_of(op),
	    families[op->family], forms[op->form], op->size, op->from, op->to,
	    fi_tostr(&op->flags, FI_TYPE_OP_FLAGS), op->follows ? ", chained" : "",
	    op->is_cancelled ? ", cancelled" : "", fault);
}

/* A cancel may win or lose, so its op stays out of the digest. */
static void note(_Atomic uint64_t *sum, const struct op *op, uint64_t value)
{
	if (!op->cancels)
		*sum += scramble(scramble(index_of(op)) + value);
}

static void note_data(const struct op *op, const char *data)
{
	uint64_t hash = op->size;

	for (size_t i = 0; i < op->size; i += WORD) {
		uint64_t word = 0;

		memcpy(&word, data + i, op->size - i < WORD ? op->size - i : WORD);
		hash = hash * 31 + word;
	}
	note(&digest.data, op, hash);
}

/* Nothing but the memory itself says when a write without a completion has landed. */
__attribute__((no_sanitize("thread"))) static bool holds(const volatile char *memory,
							 const char *expected, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (memory[i] != expected[i])
			return false;
	return true;
}

static bool has_result(const struct op *op)
{
	const size_t cut = op->family == READ ? op->cut : 0;

	return holds(op->result + op->size - cut, op->before, cut) &&
	       holds(op->result, op->before + cut, op->size - cut);
}

static bool has_landed(const struct op *op)
{
	const char *memory = mix.nodes[op->to].window + op->offset;

	if (op->is_cancelled || op->family == READ)
		return holds(memory, op->before, op->size);
	if (op->family == WRITE || op->family == COMPARE)
		return holds(memory, op->payload, op->size);
	for (size_t i = 0; i < op->size && !op->is_followed; i += WORD) {
		uint64_t sum, added;

		memcpy(&sum, op->before + i, WORD);
		memcpy(&added, op->payload + i, WORD);
		sum += added;
		if (!holds(memory + i, (const char *)&sum, WORD))
			return false;
	}
	return true;
}

static struct op *op_at(uint64_t index)
{
	if (index >= mix.op_count)
		die("a completion names op %" PRIu64 ", which nobody posted", index);
	return &mix.ops[index];
}

static struct op *op_of_context(void *context)
{
	const uintptr_t offset = (uintptr_t)context - (uintptr_t)mix.ops;

	return offset < sizeof(mix.ops) ? op_at(offset / sizeof(struct op)) : NULL;
}

static void finish(struct op *op)
{
	if (!op->completes)
		op_fail(op, "it asked for no completion, and got one");
	if (op->is_completed)
		op_fail(op, "it completed twice");
	if (!is_injected(op))
		op_release(op);
	if (atomic_exchange(&op->is_completed, true))
		op_fail(op, "it completed twice");
}

static void check_transmit(struct op *op, const struct fi_cq_tagged_entry *entry)
{
	if (fetches(op) && !has_result(op))
		op_fail(op, "it completed without its result");
	if ((op->flags & FI_DELIVERY_COMPLETE) && !is_send(op) && !has_landed(op))
		op_fail(op, "it completed before it was delivered");
	/* sockets alone adds FI_MSG to FI_TAGGED. */
	note(&digest.completions, op, entry->flags & KINDS & ~(op->family == TAGGED ? FI_MSG : 0));
	finish(op);
}

static void check_arrival(struct node *node, struct op *op, const struct fi_cq_tagged_entry *entry)
{
	if (node != &mix.nodes[op->to])
		op_fail(op, "another node got it");
	if (has_data(op) && (!(entry->flags & FI_REMOTE_CQ_DATA) || entry->data != index_of(op)))
		op_fail(op, "it came without its CQ data");
	note(&digest.completions, op, entry->flags & (KINDS | FI_REMOTE_CQ_DATA));
	if (atomic_exchange(&op->has_arrived, true))
		op_fail(op, "it arrived twice");
}

static struct op *untagged_op(const struct node *node, const char *data, size_t size)
{
	for (struct op *op = mix.ops; op < mix.ops + mix.op_count; op++) {
		if (op->family != MESSAGE || &mix.nodes[op->to] != node || op->size != size)
			continue;
		/* Any empty message stands for any other. */
		if (size ? !memcmp(data, op->payload, WORD)
			 : !atomic_exchange(&op->has_arrived, true))
			return op;
	}
	die("node %td got a message of %zu bytes that nobody sent", node - mix.nodes, size);
}

static void check_receive(struct node *node, const struct fi_cq_tagged_entry *entry)
{
	const enum family family = entry->flags & FI_TAGGED ? TAGGED : MESSAGE;
	struct receive_queue *queue = &node->queues[family];
	struct receive *receive = entry->op_context;
	struct op *op;

	if ((uintptr_t)receive - (uintptr_t)queue->receives >= queue->planned * sizeof(*receive))
		die("a completion with flags [%s] has a context that nobody gave",
		    fi_tostr(&entry->flags, FI_TYPE_CQ_EVENT_FLAGS));
	if (atomic_exchange(&receive->is_completed, true))
		die("a receive completed twice");
	queue->completed++;
	op = family == TAGGED ? op_at(entry->tag) : untagged_op(node, receive->buffer, entry->len);
	if (family == MESSAGE && !op->size)
		return;
	if (entry->len != op->size || memcmp(receive->buffer, op->payload, op->size) != 0)
		op_fail(op, "other data arrived");
	note_data(op, receive->buffer);
	receive->op = op;
	check_arrival(node, op, entry);
}

void check_completion(struct node *node, const struct fi_cq_tagged_entry *entry)
{
	struct op *op = op_of_context(entry->op_context);

	if (entry->flags & FI_REMOTE_WRITE)
		check_arrival(node, op_at(entry->data), entry);
	else if (!op)
		check_receive(node, entry);
	else if (node != &mix.nodes[op->from])
		op_fail(op, "it completed on another CQ");
	else
		check_transmit(op, entry);
}

void check_error(const struct fi_cq_err_entry *entry)
{
	struct op *op = op_of_context(entry->op_context);

	if (!op)
		die("a completion of no transmit failed: %s", fi_strerror(entry->err));
	if (entry->err != FI_ECANCELED || !op->cancels)
		op_fail(op, fi_strerror(entry->err));
	op->is_cancelled = true;
	finish(op);
}

const char *awaited_entry(const struct op *op)
{
	if (op->completes && !op->is_completed)
		return "it never completed";
	if ((is_send(op) || has_data(op)) && !op->has_arrived && !op->is_cancelled)
		return "it never arrived";
	return NULL;
}

const char *awaited_data(const struct op *op)
{
	if (fetches(op) && !op->is_cancelled && !has_result(op))
		return "its result is wrong";
	if (!is_send(op) && !has_landed(op))
		return "the target's memory is wrong";
	return NULL;
}

/* Receives match in the order of their posting, whatever the order of their completions. */
static size_t check_order(const struct receive_queue *queue)
{
	const struct op *latest[THREADS][NODES] = { { NULL } };
	size_t passes = 0;

	for (size_t i = 0; i < queue->posted; i++) {
		const struct op *op = queue->receives[i].op, **last;

		if (!op)
			continue;
		last = &latest[op->thread][op->from];
		if (!*last || *last < op)
			*last = op;
		else if (has(ORDER) || ((*last)->flags & FI_FENCE))
			op_fail(*last, "it passed an earlier message");
		else
			passes++;
	}
	return passes;
}

size_t check_round(void)
{
	size_t passes = 0;

	for (const struct op *op = mix.ops; op < mix.ops + mix.op_count; op++) {
		if (op->is_cancelled && op->has_arrived)
			op_fail(op, "it arrived all the same");
		if (awaited_data(op))
			op_fail(op, awaited_data(op));
		if (fetches(op) && op->completes)
			note_data(op, op->result);
	}
	for (size_t i = 0; i < THREADS; i++)
		passes += check_order(&mix.nodes[i].queues[MESSAGE]) +
			  check_order(&mix.nodes[i].queues[TAGGED]);
	return passes;
}
