/*
 * Makes each transmit that caps= allows, but those of skip=, small and then of large= bytes, one at
 * a time. Prints for each how long its data, its completion and its count took, and which bits of
 * the data were wrong.
 */
#include <inttypes.h>
#include <rdma/fi_atomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fixture/calls.h"

#define SMALL 32
#define SETTLE_NS 100000000
#define PATTERN 0x5a
/* Between polls. Under load, a yield would cost a whole time slice. */
#define PAUSE_US 50

static struct fixture fixture;
static struct list skipped;
static struct peer *const sender = &fixture.peers[0], *const receiver = &fixture.peers[1];

#define OPERAND request->local->buffer, request->size / sizeof(uint64_t)
#define TARGET \
	request->remote->address, request->remote->remote_address, request->remote->key, FI_UINT64

static ssize_t post_atomic(const struct request *request)
{
	return fi_atomic(sender->ep, OPERAND, sender->descriptor, TARGET, FI_SUM, request->context);
}

static ssize_t post_inject_atomic(const struct request *request)
{
	return fi_inject_atomic(sender->ep, OPERAND, TARGET, FI_SUM);
}

static ssize_t post_fetch_atomic(const struct request *request)
{
	return fi_fetch_atomic(sender->ep, OPERAND, sender->descriptor, sender->buffer + SMALL,
			       sender->descriptor, TARGET, FI_SUM, request->context);
}

static const struct call atomics[] = {
	{ "fi_atomic", post_atomic, NULL, 0 },
	{ "fi_inject_atomic", post_inject_atomic, NULL, CALL_INJECTS },
	{ "fi_fetch_atomic", post_fetch_atomic, NULL, 0 },
};

static uint64_t cap_of(const struct call *call)
{
	for (size_t i = 0; i < skipped.count; i++) {
		if (!strcmp(call->name, skipped.items[i]))
			return 0;
	}
	if (call->receive)
		return strncmp(call->name, "fi_t", strlen("fi_t")) ? FI_MSG : FI_TAGGED;
	if (strstr(call->name, "recv") || (call->traits & CALL_WRITES_DATA))
		return 0;
	return strstr(call->name, "atomic") ? FI_ATOMIC : FI_RMA;
}

static size_t wrong_bits(const char *bytes, size_t size, size_t *where)
{
	size_t count = 0;

	for (size_t i = 0; i < size; i++) {
		count += (size_t)__builtin_popcount((unsigned char)(bytes[i] ^ PATTERN));
		*where = bytes[i] == PATTERN ? *where : i;
	}
	return count;
}

static void note_when(bool has_happened, uint64_t *ns, uint64_t start)
{
	if (has_happened && !*ns)
		*ns = now_ns() - start;
}

static void cross(const struct call *call, size_t size)
{
	static struct fi_context2 contexts[PEER_COUNT];
	const bool injects = call->traits & CALL_INJECTS, reads = call->traits & CALL_READS;
	char *source = (reads ? receiver : sender)->buffer,
	     *target = (reads ? sender : receiver)->buffer;
	const uint64_t sent = sender->completions + !injects;
	const uint64_t received = receiver->completions + (call->receive != NULL);
	struct fid_cntr *counter = injects ? NULL : sender->transmit_counter;
	const uint64_t count = counter ? fi_cntr_read(counter) : 0, deadline = deadline_from_now();
	uint64_t start, arrived = 0, completed = 0, counted = 0;
	size_t where = 0;

	memset(source, PATTERN, size);
	memset(target, 0, size);
	if (call->receive)
		CHECK(RETRY(&fixture, call_named(cap_of(call) == FI_MSG ? "fi_recv" : "fi_trecv")
					      ->post(&(struct request){ receiver, sender, size, 0,
									&contexts[1] })));
	start = now_ns();
	check_result(RETRY(&fixture,
			   call->post(&(struct request){ sender, receiver, size, 0, contexts })),
		     call->name);
	if (injects)
		memset(source, 0, size);
	while (!arrived || !completed || (counter && !counted) ||
	       receiver->completions < received) {
		check_deadline(deadline, call->name);
		fixture_progress(&fixture);
		note_when(!memchr(target, 0, size), &arrived, start);
		note_when(sender->completions >= sent, &completed, start);
		note_when(counter && fi_cntr_read(counter) > count, &counted, start);
		usleep(PAUSE_US);
	}
	if ((!injects && wrong_bits(source, size, &where)) || sender->completions != sent)
		die("%s changed its source, or completed twice", call->name);
	printf("{\"call\": \"%s\", \"size\": %zu, \"arrived\": %" PRIu64 ", \"completed\": %" PRIu64
	       ", \"counted\": %" PRIu64 ", \"wrong_bits\": %zu, ",
	       call->name, size, arrived, completed, counted, wrong_bits(target, size, &where));
	printf("\"where\": %zu}\n", where);
}

/* Injects come last, since a counter counts them at any time. */
static void cross_each(const struct call *list, size_t count, size_t size, bool injects)
{
	for (const struct call *call = list; call < list + count; call++) {
		if ((cap_of(call) & fixture.options.caps) &&
		    !(call->traits & CALL_INJECTS) == !injects)
			cross(call, size);
	}
}

int main(int argc, char **argv)
{
	arguments_init(argc, argv);
	struct fixture_options options = fixture_options_from_arguments();
	const size_t large = argument_number("large", 40000);
	const bool closes = argument_number("close", 1);

	skipped = argument_list("skip", "none");
	arguments_done();
	options.mode = FI_CONTEXT | FI_CONTEXT2;
	fixture_open(&fixture, &options);
	cross_each(calls, CALL_COUNT, SMALL, false);
	cross_each(calls, CALL_COUNT, large, false);
	cross_each(atomics, ARRAY_LENGTH(atomics), sizeof(uint64_t), false);
	cross_each(calls, CALL_COUNT, SMALL, true);
	cross_each(atomics, ARRAY_LENGTH(atomics), sizeof(uint64_t), true);
	/* rxm on verbs crashes in a close while the answer to an atomic is on its way. */
	for (const uint64_t end = now_ns() + SETTLE_NS; now_ns() < end; usleep(PAUSE_US))
		fixture_progress(&fixture);
	if (closes)
		fixture_close(&fixture);
	return 0;
}
