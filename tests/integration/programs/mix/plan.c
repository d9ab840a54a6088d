/* Turns a seed into the ops of a round. */
#include <string.h>

#include "mix.h"

#define VISITOR_OPS 6
#define EAGER_LIMIT ((size_t)16 << 10) /* the largest send that a link copies */

/* Every payload, and every slice of a window, starts at a word of its own here. */
static uint64_t pool[MAX_SIZE / WORD + (size_t)2 * MAX_OPS];
static uint64_t state;

uint64_t scramble(uint64_t value)
{
	for (int i = 0; i < 3; i++)
		value = (value ^ value >> 29) * UINT64_C(0x9e3779b97f4a7c15) + 1;
	return value ^ value >> 32;
}

uint64_t random_below(uint64_t *counter, uint64_t limit)
{
	return scramble(++*counter) % limit;
}

static uint64_t below(uint64_t limit)
{
	return random_below(&state, limit);
}

static bool one_in(uint64_t count)
{
	return below(count) == 0;
}

static void choose_call(struct op *op, enum family families)
{
	static const enum form forms[FAMILIES] = {
		FORMS, FORMS, FORMS, INJECT, DATA, INJECT, INJECT
	};

	op->family = below(one_in(3) ? TAGGED + 1 : families);
	op->form = one_in(4) ? MSG : below(forms[op->family]);
	if (op->form != MSG)
		return;
	op->flags |= one_in(3) ? 0 : FI_COMPLETION;
	op->flags |= one_in(6) && has(FENCE) ? FI_FENCE : 0;
	op->flags |= one_in(3) && op->family <= WRITE ? FI_REMOTE_CQ_DATA : 0;
	if (one_in(4) && has(INJECT_FLAG) && op->family != READ &&
	    (op->family < ATOMIC || has(INJECT_ATOMIC)))
		op->flags |= FI_INJECT;
	else if (one_in(2) && has(DELIVERY) && op->from < THREADS)
		op->flags |= one_in(3) ? FI_TRANSMIT_COMPLETE : FI_DELIVERY_COMPLETE;
}

static size_t choose_size(const struct op *op)
{
	const size_t inject_size = mix.info->tx_attr->inject_size;

	if (op->family >= ATOMIC)
		return WORD * (1 + below(is_injected(op) ? 2 : 16));
	if (one_in(12))
		return 0;
	if (is_injected(op) || op->from >= THREADS)
		return one_in(4) ? inject_size : below(inject_size);
	if (!has(LARGE))
		return below(inject_size);
	if (one_in(8))
		return one_in(6) ? MAX_SIZE : EAGER_LIMIT - 1 + below(3);
	return below(MAX_SIZE >> below(15));
}

/* Atomics on one word give the planned results only if they keep their order. */
static void join_chain(struct op *op, struct op **last)
{
	op->size = WORD;
	if (*last) {
		uint64_t before, added;

		memcpy(&before, (*last)->before, WORD);
		memcpy(&added, (*last)->payload, WORD);
		op->running_sum = before + added;
		op->before = (const char *)&op->running_sum;
		op->offset = (*last)->offset;
		op->follows = (*last)->is_followed = true;
	}
	*last = op;
}

static struct op *add_op(unsigned int thread, unsigned int from, unsigned int to, struct op **chain)
{
	const uint64_t chain_order = FI_ORDER_ATOMIC_RAW | FI_ORDER_ATOMIC_WAW;
	struct op *op = &mix.ops[mix.op_count];
	struct node *target = &mix.nodes[to];
	const bool only_sends = !chain;
	bool is_chained;

	if (++mix.op_count > MAX_OPS)
		die("too many ops");
	*op = (struct op){ .thread = thread, .from = from, .to = to };
	op->payload = (const char *)&pool[index_of(op)];
	op->before = (const char *)&pool[MAX_OPS + index_of(op)];
	choose_call(op, only_sends ? WRITE : has(ATOMICS) ? FAMILIES : ATOMIC);
	op->size = choose_size(op);
	/* Its first word is all that identifies a message without a tag. */
	if (op->family == MESSAGE && op->size < WORD && (op->size || only_sends))
		op->size = WORD;
	if (!is_send(op) && !op->size && !has(EMPTY_RMA))
		op->size = 1;
	is_chained = (op->family == ATOMIC || op->family == FETCH) && has(ORDER) &&
		     (mix.info->tx_attr->msg_order & chain_order) == chain_order && one_in(2);
	if (is_chained)
		join_chain(op, chain);
	if ((op->form == VECTOR || op->form == MSG) && op->size)
		op->cut = below(op->size) & (op->family >= ATOMIC ? ~(WORD - 1) : SIZE_MAX);
	op->completes = op->form == MSG ? !mix.options.bind_flags || (op->flags & FI_COMPLETION)
					: !is_injected(op) && mix.nodes[from].completes_by_default;
	op->registers = op->size && one_in(4);
	op->cancels = op->completes && op->size && !is_chained && !only_sends && one_in(8);
	if (is_send(op)) {
		target->queues[op->family].planned++;
	} else if (!op->follows) {
		op->offset = target->window_size;
		target->window_size += (op->size + WORD) & ~(WORD - 1);
	}
	return op;
}

static unsigned int other_than(unsigned int node)
{
	return (node + 1 + below(THREADS - 1)) % THREADS;
}

static unsigned int host_of(unsigned int thread)
{
	return (thread + 1) % THREADS;
}

static void plan_thread(unsigned int thread, size_t count)
{
	struct op *chains[THREADS][THREADS] = { { NULL } };
	const size_t visit = below(count);
	unsigned int from = thread, to = other_than(from);

	for (size_t i = 0; i < count; i++) {
		struct op *op = add_op(thread, from, to, &chains[from][to]);

		if (i == visit) {
			for (size_t j = 0; j < VISITOR_OPS; j++)
				op = add_op(thread, THREADS + thread, host_of(thread), NULL);
			/* A provider may drop an inject at a close, unless a later send has
			 * completed. */
			op->form = VECTOR;
			op->flags = 0;
			op->completes = true;
		} else if (op->form == MSG && i + 1 < count && one_in(3)) {
			op->flags |= FI_MORE;
		} else if (one_in(3)) {
			from = is_shared() ? below(THREADS) : thread;
			to = other_than(from);
		}
	}
}

void plan_round(uint64_t seed, size_t ops_per_thread)
{
	state = scramble(seed);
	for (size_t i = 0; i < ARRAY_LENGTH(pool); i++)
		pool[i] = scramble(++state);
	mix.op_count = 0;
	for (size_t i = 0; i < NODES; i++)
		mix.nodes[i] = (struct node){
			.domain = mix.nodes[i].domain,
			.completes_by_default =
				!mix.options.bind_flags || i >= THREADS || one_in(2),
			.window_size = WORD,
		};
	for (unsigned int thread = 0; thread < THREADS; thread++) {
		add_op(thread, THREADS + thread, host_of(thread), NULL);
		for (unsigned int to = 0; to < THREADS; to++)
			if (to != thread)
				add_op(thread, thread, to, NULL);
	}
	mix.greetings = mix.op_count;
	for (unsigned int thread = 0; thread < THREADS; thread++)
		plan_thread(thread, ops_per_thread);
}
