/*
 * Four threads post a seeded mix of every transmit, with cancels and closes, while they poll or
 * block on CQs and counters. The program ends at the first wrong datum, order or completion.
 * Otherwise it prints a digest, which depends on the seed but not on how the threads interleave.
 *
 * Each thread also has a visitor: an endpoint that sends a few messages and is closed at once.
 *
 *   seed=, rounds=    each round has new endpoints
 *   ops=              of a thread in a round
 *   threading=safe    threads share the endpoints; otherwise each has a domain
 *   wait=             lets threads block
 *   bind=selective    only some transmits have completions
 *   without=          a list of enum feature
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "mix.h"

struct worker {
	pthread_t thread;
	unsigned int index;
	uint64_t random;
	uint64_t counted[THREADS]; /* the last that it read of each node's transmit counter */
};

struct mix mix;
struct digest digest;

/* On a busy machine a thread that spins, or yields, makes its peers wait for whole time slices. */
static void rest(void)
{
	static _Thread_local unsigned int polls;

	if (++polls % 16 == 0)
		usleep(50);
}

static void read_cq(struct node *node, bool blocks)
{
	struct fi_cq_tagged_entry entries[4];
	/* Newer API versions write a longer entry than these headers know. */
	struct fi_cq_err_entry error[2] = { { .err = 0 } };
	const ssize_t count =
		blocks ? fi_cq_sread(node->cq, entries, ARRAY_LENGTH(entries), NULL, 1)
		       : fi_cq_read(node->cq, entries, ARRAY_LENGTH(entries));

	if (count == -FI_EAVAIL) {
		/* Another thread may have taken it. */
		if (fi_cq_readerr(node->cq, error, 0) > 0)
			check_error(error);
	} else if (count != -FI_EAGAIN && count != -FI_ETIMEDOUT && count != -FI_EINTR) {
		check_result(count, "reading a CQ");
	}
	for (ssize_t i = 0; i < count; i++)
		check_completion(node, &entries[i]);
}

static void read_counter(struct worker *worker, size_t index, bool blocks)
{
	struct node *node = &mix.nodes[index];
	uint64_t least = worker->counted[index], value;

	if (blocks && fi_cntr_wait(node->transmits, least + 1, 1) == 0)
		least++;
	value = fi_cntr_read(node->transmits);
	if (value < least || value > node->posted)
		die("node %zu counts %" PRIu64 " transmits, after %" PRIu64 " and of %zu posted",
		    index, value, least, (size_t)node->posted);
	worker->counted[index] = value;
}

static void progress_all(void)
{
	for (struct node *node = mix.nodes; node < mix.nodes + NODES; node++) {
		if (node->ep) {
			post_receives(node);
			read_cq(node, false);
		}
	}
	rest();
}

static void progress_some(struct worker *worker)
{
	const size_t index = is_shared() ? random_below(&worker->random, THREADS) : worker->index;
	const bool blocks =
		mix.options.wait_object != FI_WAIT_NONE && !random_below(&worker->random, 8);
	struct node *visitor = &mix.nodes[THREADS + worker->index];

	post_receives(&mix.nodes[worker->index]);
	if (!random_below(&worker->random, 4))
		read_counter(worker, index, blocks);
	else
		read_cq(&mix.nodes[index], blocks);
	if (visitor->ep)
		read_cq(visitor, false);
	rest();
}

/* The main thread has no worker, and runs only while no other does. */
static void progress(struct worker *worker)
{
	if (worker)
		progress_some(worker);
	else
		progress_all();
}

static void await(struct worker *worker, const struct op *op,
		  const char *(*awaited)(const struct op *))
{
	const uint64_t deadline = deadline_from_now();

	for (const char *fault; (fault = awaited(op));) {
		if (now_ns() > deadline)
			op_fail(op, fault);
		progress(worker);
	}
}

static void post(struct worker *worker, struct op *op)
{
	const uint64_t deadline = deadline_from_now();
	ssize_t result;

	op_prepare(op);
	mix.nodes[op->from].posted++;
	while ((result = op_post(op)) == -FI_EAGAIN && now_ns() < deadline)
		progress(worker);
	if (result)
		op_fail(op, fi_strerror((int)-result));
	if (is_injected(op))
		op_release(op);
}

static const char *awaited_completion(const struct op *op)
{
	return op->completes && !op->is_completed ? "it never completed" : NULL;
}

/* What was reported as sent has to arrive, although its sender is gone. */
static void leave(struct worker *worker, const struct op *last)
{
	struct node *visitor = &mix.nodes[last->from];

	for (const struct op *op = last; op->from == last->from; op--)
		await(worker, op, awaited_completion);
	if (last->size % 2)
		CHECK(fi_av_remove(visitor->av, &visitor->addresses[last->to], 1, 0));
	CHECK(fi_close(&visitor->ep->fid));
	visitor->ep = NULL;
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct op *const end = mix.ops + mix.op_count;

	for (struct op *op = mix.ops + mix.greetings; op < end; op++) {
		if (op->thread != worker->index)
			continue;
		post(worker, op);
		if (has(DEPARTURE) && op->from >= THREADS &&
		    (op + 1 == end || op[1].from != op->from))
			leave(worker, op);
		if (!random_below(&worker->random, 3))
			progress(worker);
		if (!random_below(&worker->random, 16))
			usleep(random_below(&worker->random, 500));
		if (op->cancels)
			fi_cancel(&mix.nodes[op->from].ep->fid, op);
	}
	for (const struct op *op = mix.ops; op < end; op++)
		await(worker, op, awaited_entry);
	return NULL;
}

static void await_count(struct fid_cntr *counter, size_t node, uint64_t successes, uint64_t errors)
{
	const uint64_t deadline = deadline_from_now();

	while (fi_cntr_read(counter) < successes && now_ns() < deadline)
		progress_all();
	if (fi_cntr_read(counter) != successes || fi_cntr_readerr(counter) != errors)
		die("node %zu counts %" PRIu64 " %s and %" PRIu64 " errors, not %" PRIu64
		    " and %" PRIu64,
		    node, fi_cntr_read(counter),
		    counter == mix.nodes[node].transmits ? "transmits" : "receives",
		    fi_cntr_readerr(counter), successes, errors);
}

static void check_counters(size_t index)
{
	struct node *node = &mix.nodes[index];
	uint64_t cancelled = 0;

	for (const struct op *op = mix.ops; op < mix.ops + mix.op_count; op++)
		cancelled += op->from == index && op->is_cancelled;
	await_count(node->transmits, index, node->posted - cancelled, cancelled);
	for (const struct op *op = mix.ops; op < mix.ops + mix.op_count; op++)
		if (op->from == index && fetches(op) && awaited_data(op))
			op_fail(op, "it was counted before it was done");
	await_count(node->receives, index,
		    node->queues[MESSAGE].completed + node->queues[TAGGED].completed, 0);
	digest.counters += scramble(scramble(index) + fi_cntr_read(node->transmits) +
				    fi_cntr_readerr(node->transmits));
}

/* Waits for the ops of which no CQ tells. */
static void settle(void)
{
	const uint64_t deadline = deadline_from_now();

	for (size_t i = 0; i < THREADS; i++)
		check_counters(i);
	for (const struct op *op = mix.ops; op < mix.ops + mix.op_count; op++)
		while (awaited_data(op) && now_ns() < deadline)
			progress_all();
	progress_all();
}

/* Posts the round's last tagged messages again, for the endpoints to be closed over them. */
static void abandon(void)
{
	size_t left = 8;

	for (struct op *op = mix.ops + mix.op_count; left && op-- > mix.ops;) {
		if (op->family != TAGGED || op->from >= THREADS || op->buffer ||
		    op->size > mix.info->tx_attr->inject_size)
			continue;
		op_prepare(op);
		op_post(op);
		if (is_injected(op))
			op_release(op);
		left--;
	}
}

/* shm and sockets lose messages if threads make connections at the same time. */
static void greet(void)
{
	progress_all();
	for (struct op *op = mix.ops; op < mix.ops + mix.greetings; op++) {
		post(NULL, op);
		await(NULL, op, awaited_entry);
	}
}

static void run_threads(uint64_t seed)
{
	struct worker workers[THREADS];

	for (unsigned int i = 0; i < THREADS; i++) {
		workers[i] = (struct worker){ .index = i, .random = scramble(scramble(seed) + i) };
		if (pthread_create(&workers[i].thread, NULL, work, &workers[i]))
			die("cannot start a thread");
	}
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(workers[i].thread, NULL);
}

int main(int argc, char **argv)
{
	static const struct keyword features[] = {
		{ "atomics", ATOMICS },
		{ "delivery", DELIVERY },
		{ "departure", DEPARTURE },
		{ "empty_rma", EMPTY_RMA },
		{ "fence", FENCE },
		{ "inject_atomic", INJECT_ATOMIC },
		{ "inject_flag", INJECT_FLAG },
		{ "large", LARGE },
		{ "order", ORDER },
		{ "unexpected", UNEXPECTED },
		{ "abandon", ABANDON },
		{ NULL, 0 },
	};
	size_t posted = 0, cancelled = 0, passes = 0;

	arguments_init(argc, argv);
	const uint64_t seed = argument_number("seed", 1), rounds = argument_number("rounds", 1);
	const uint64_t ops = argument_number("ops", 100);

	mix.options = fixture_options_from_arguments();
	mix.without = argument_keywords("without", features, 0);
	mix.options.caps |= has(ATOMICS) ? FI_ATOMIC : 0;
	arguments_done();
	if (!ops)
		die("ops=0 leaves nothing to do");
	fabric_open();
	for (uint64_t round = 0; round < rounds; round++) {
		plan_round(scramble(seed) + round, ops);
		nodes_open();
		greet();
		run_threads(seed + round);
		settle();
		passes += check_round();
		posted += mix.op_count;
		for (size_t i = 0; i < mix.op_count; i++)
			cancelled += mix.ops[i].is_cancelled;
		if (has(ABANDON))
			abandon();
		nodes_close();
	}
	fabric_close();
	printf("{\"digest\": {\"data\": \"%016" PRIx64 "\", \"completions\": \"%016" PRIx64
	       "\", \"counters\": \"%016" PRIx64 "\"}, "
	       "\"posted\": %zu, \"cancelled\": %zu, \"passes\": %zu}\n",
	       (uint64_t)digest.data, (uint64_t)digest.completions, (uint64_t)digest.counters,
	       posted, cancelled, passes);
	return 0;
}
