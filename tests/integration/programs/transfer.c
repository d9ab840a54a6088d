/*
 * Moves data between two endpoints, one transfer at a time, and checks what arrives. A call that
 * fails is noted and not repeated. Prints one JSON line for each provider.
 *
 *   provider=A,B   all are open at once
 *   domain=A,B     for each provider, the name of its domain
 *   op=fi_tsend,.. each is called count= times
 *   size=, tag=, to=   lists that the transfers cycle through; to= is the target's address
 *   pause_ms=      idle time before each transfer
 *   end=           exit, kill (SIGKILL, with everything open), or fork: a child does it all
 *                  again, child_count= times, and then the parent once more
 */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture/calls.h"

#define PROVIDER_LIMIT 5

enum ending {
	END_EXIT,
	END_KILL,
	END_FORK,
};

struct plan {
	struct fixture_options options;
	struct list providers, domains, ops, sizes, tags, targets;
	uint64_t count;
	uint64_t pause_ms;
};

struct session {
	struct fixture fixture;
	struct tally tallies[CALL_COUNT];
	/* Receives whose send failed stay posted, and serve the next one. */
	bool posted[PEER_COUNT][CALL_COUNT];
	uint64_t expected[PEER_COUNT]; /* completions */
	uint64_t delivered;
};

static ssize_t post(struct session *session, const struct call *call, const struct request *request)
{
	struct tally *tally = &session->tallies[call - calls];

	return RETRY(&session->fixture, tally_add(tally, call->post(request), request->size));
}

static void await_data(struct session *session, const char *sink, const char *source, size_t size)
{
	const uint64_t deadline = deadline_from_now();

	for (size_t i = 0; i < PEER_COUNT; i++) {
		const struct peer *peer = &session->fixture.peers[i];

		fixture_wait(&session->fixture, peer, session->expected[i]);
		if (peer->error_completions)
			die("a completion failed: %s", fi_strerror(peer->last_error.err));
	}
	/* A write completes before it lands. */
	while (memcmp(sink, source, size) != 0) {
		check_deadline(deadline, "the right data");
		fixture_progress(&session->fixture);
	}
	session->delivered++;
}

static ssize_t transfer(struct session *session, const struct call *call, size_t to, size_t size,
			uint64_t tag)
{
	const size_t from = 1 - to;
	const struct peer *origin = &session->fixture.peers[from];
	const struct peer *target = &session->fixture.peers[to];
	char *source = call->traits & CALL_READS ? target->buffer : origin->buffer;
	char *sink = call->traits & CALL_READS ? origin->buffer : target->buffer;
	const struct call *receive = call->receive ? call_named(call->receive) : NULL;
	const size_t room = session->fixture.options.buffer_size;
	ssize_t result;

	memset(source, (int)(session->delivered % 255 + 1), size);
	memset(sink, 0, size);
	if (receive && !session->posted[to][receive - calls]) {
		result = post(session, receive, &(struct request){ target, origin, room, 0, sink });
		if (result < 0)
			return result;
		session->posted[to][receive - calls] = true;
	}
	result = post(session, call, &(struct request){ origin, target, size, tag, source });
	if (result < 0)
		return result;
	if (receive)
		session->posted[to][receive - calls] = false;
	session->expected[from] += !(call->traits & CALL_INJECTS);
	session->expected[to] += receive || call->traits & CALL_WRITES_DATA;
	await_data(session, sink, source, size);
	return 0;
}

/* Prints the failed transfers as they happen: {"NUMBER": ERROR}, numbered from 1. */
static void transfer_all(struct session *session, const struct plan *plan)
{
	const char *separator = "";

	printf("\"failed\": {");
	for (uint64_t i = 0; i < plan->ops.count * plan->count; i++) {
		const struct call *call = call_named(plan->ops.items[i / plan->count]);
		const size_t to = list_number(&plan->targets, i);
		const size_t size = list_number(&plan->sizes, i);
		ssize_t result;

		if (to >= PEER_COUNT || size > plan->options.buffer_size)
			die("to= or size= is too large");
		if (plan->pause_ms)
			usleep((useconds_t)plan->pause_ms * 1000);
		result = transfer(session, call, to, size, list_number(&plan->tags, i));
		if (result < 0) {
			printf("%s\"%" PRIu64 "\": %zd", separator, i + 1, -result);
			separator = ", ";
		}
	}
	printf("}");
}

static void run_session(struct session *session, const struct plan *plan)
{
	const uint64_t start = now_ns();

	printf("{\"pid\": %d, \"provider\": \"%s\", ", getpid(), session->fixture.options.provider);
	transfer_all(session, plan);
	printf(", \"delivered\": %" PRIu64 ", \"elapsed_ns\": %" PRIu64 ", \"calls\": {",
	       session->delivered, now_ns() - start);
	tally_print("fi_cq_read", &session->fixture.cq_reads);
	for (size_t i = 0; i < CALL_COUNT; i++) {
		if (session->tallies[i].ok || session->tallies[i].errors) {
			printf(", ");
			tally_print(calls[i].name, &session->tallies[i]);
		}
	}
	printf("}}\n");
	fflush(stdout);
}

static void open_sessions(struct session *sessions, const struct plan *plan)
{
	for (size_t i = 0; i < plan->providers.count; i++) {
		struct fixture_options options = plan->options;

		options.provider = plan->providers.items[i];
		options.domain = *plan->domains.items[0]
					 ? plan->domains.items[i % plan->domains.count]
					 : NULL;
		sessions[i] = (struct session){ 0 };
		fixture_open(&sessions[i].fixture, &options);
	}
}

static void run_sessions(struct session *sessions, const struct plan *plan)
{
	for (size_t i = 0; i < plan->providers.count; i++)
		run_session(&sessions[i], plan);
}

static void close_sessions(struct session *sessions, const struct plan *plan)
{
	for (size_t i = 0; i < plan->providers.count; i++)
		fixture_close(&sessions[i].fixture);
}

/* Endpoints do not survive a fork, so the child opens its own. */
static void run_child(struct plan plan, uint64_t count)
{
	static struct session sessions[PROVIDER_LIMIT];
	const pid_t child = fork();
	int status;

	if (child == 0) {
		plan.count = count;
		open_sessions(sessions, &plan);
		run_sessions(sessions, &plan);
		close_sessions(sessions, &plan);
		exit(0);
	}
	if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
		die("the child failed");
}

static struct plan plan_from_arguments(void)
{
	const struct plan plan = {
		.options = fixture_options_from_arguments(),
		.providers = argument_list("provider", "shm"),
		.domains = argument_list("domain", ""),
		.ops = argument_list("op", "fi_tsend"),
		.sizes = argument_list("size", "100"),
		.tags = argument_list("tag", "0x2a"),
		.targets = argument_list("to", "1"),
		.count = argument_number("count", 10),
		.pause_ms = argument_number("pause_ms", 0),
	};

	if (plan.providers.count > PROVIDER_LIMIT)
		die("too many providers");
	return plan;
}

int main(int argc, char **argv)
{
	static const struct keyword endings[] = {
		{ "exit", END_EXIT }, { "kill", END_KILL }, { "fork", END_FORK }, { NULL, 0 }
	};
	static struct session sessions[PROVIDER_LIMIT];

	arguments_init(argc, argv);
	const struct plan plan = plan_from_arguments();
	const enum ending ending = argument_keywords("end", endings, END_EXIT);
	const uint64_t child_count = argument_number("child_count", plan.count);
	arguments_done();

	open_sessions(sessions, &plan);
	run_sessions(sessions, &plan);
	if (ending == END_KILL)
		raise(SIGKILL);
	if (ending == END_FORK) {
		run_child(plan, child_count);
		run_sessions(sessions, &plan);
	}
	close_sessions(sessions, &plan);
	return 0;
}
