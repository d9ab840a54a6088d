/*
 * Plays scenes=NAME,... in turn, each on a new fixture: the first peer sends, and the second
 * receives from any source. Checks the data. Prints a line for each scene with its completions in
 * the order of their posts, which is the same in every run, and then the ledger.
 *
 *   read, sread, readfrom, sreadfrom   take the completions with that call
 *   counters                           waits on counters, and only then reads the queues
 *   stranger, stranger_from            read and readfrom, with the sender not in the receiver's AV
 *   probe                              peeks in vain, and then finds and claims a message
 *
 * caps= says whether messages are tagged, untagged or both, and large= is the largest one's size.
 * cq_format= is tagged or data. close=0 leaves each fixture open.
 */
#include <inttypes.h>
#include <rdma/fi_tagged.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fixture/calls.h"
#include "ledger/ledger.h"

#define POST_LIMIT 32
#define BATCH 4
#define SMALL 16
#define FIRST_TAG 0x50
/* One thread serves both peers, so it must not sleep on either for long. */
#define WAIT_MS 1
/* Between polls. Under load, a yield would cost a whole time slice. */
#define PAUSE_US 100

enum reader {
	READ,
	SREAD,
	READFROM,
	SREADFROM
};

struct scene {
	const char *name;
	void (*play)(void);
	enum reader reader;
	bool counters;
	bool stranger;
};

struct post {
	struct fi_context2 context; /* first, so that a completion leads here */
	const char *call;
	bool receives;
	bool done;
	int error;
	struct fi_cq_tagged_entry entry;
	fi_addr_t source;
};

static struct fixture fixture;
static struct peer *const sender = &fixture.peers[0];
static struct peer *const receiver = &fixture.peers[1];
static const struct scene *scene;
static size_t large;
static bool closes;
static struct post posts[POST_LIMIT];
static size_t post_count;

static struct post *new_post(const char *call, bool receives)
{
	EXPECT(post_count < POST_LIMIT);
	posts[post_count] = (struct post){ .call = call, .receives = receives };
	return &posts[post_count++];
}

static struct post *complete(void *context)
{
	struct post *post = context;

	EXPECT(post >= posts && post < posts + post_count && !post->done);
	post->done = true;
	return post;
}

static ssize_t read_queue(struct fid_cq *cq, struct fi_cq_tagged_entry *entries, fi_addr_t *sources)
{
	switch (scene->reader) {
	case SREAD:
		return TRY(fi_cq_sread, cq, entries, BATCH, NULL, WAIT_MS);
	case READFROM:
		return TRY(fi_cq_readfrom, cq, entries, BATCH, sources);
	case SREADFROM:
		return TRY(fi_cq_sreadfrom, cq, entries, BATCH, sources, NULL, WAIT_MS);
	default:
		return TRY(fi_cq_read, cq, entries, BATCH);
	}
}

static void take_completions(struct fid_cq *cq)
{
	struct fi_cq_tagged_entry entries[BATCH] = { 0 };
	fi_addr_t sources[BATCH] = { 0 };
	const size_t size = fixture.options.cq_format == FI_CQ_FORMAT_DATA
				    ? sizeof(struct fi_cq_data_entry)
				    : sizeof(*entries);
	const ssize_t count = read_queue(cq, entries, sources);

	if (count == -FI_EAVAIL) {
		struct fi_cq_err_entry error = { 0 };

		MUST(fi_cq_readerr, cq, &error, 0);
		complete(error.op_context)->error = error.err;
	} else if (count != -FI_EAGAIN && count != -FI_ETIMEDOUT) {
		check_result(count, "reading a queue");
	}
	for (ssize_t i = 0; i < count; i++) {
		struct fi_cq_tagged_entry entry = { 0 };
		struct post *post;

		memcpy(&entry, (char *)entries + i * size, size);
		post = complete(entry.op_context);
		post->entry = entry;
		post->source = sources[i];
	}
}

static void progress(uint64_t deadline)
{
	check_deadline(deadline, scene->name);
	take_completions(sender->cq);
	take_completions(receiver->cq);
	usleep(PAUSE_US);
}

static void await_completions(void)
{
	const uint64_t deadline = deadline_from_now();

	for (size_t i = 0; i < post_count; i++)
		while (!posts[i].done)
			progress(deadline);
}

/* A provider with manual progress may move a peer only while that peer's counter is read. */
static void await_counters(uint64_t count)
{
	const uint64_t deadline = deadline_from_now();
	struct fid_cntr *const counters[] = { sender->transmit_counter, receiver->receive_counter };

	while (TRY(fi_cntr_read, counters[0]) + TRY(fi_cntr_read, counters[1]) <
	       2 * (ssize_t)count) {
		check_deadline(deadline, "the counters");
		usleep(PAUSE_US);
	}
	for (size_t i = 0; i < ARRAY_LENGTH(counters); i++) {
		MUST(fi_cntr_wait, counters[i], count, WAIT_MS);
		EXPECT(TRY(fi_cntr_read, counters[i]) == (ssize_t)count);
		EXPECT(TRY(fi_cntr_readerr, counters[i]) == 0);
	}
}

/* Message @number has a tag, a byte value and a part of each buffer to itself. */
static void post_message(const char *name, size_t number, size_t size)
{
	const uint64_t deadline = deadline_from_now();
	const struct call *call = call_named(name);
	struct peer local = call->receive ? *sender : *receiver;
	const struct request request = {
		&local,
		receiver,
		size,
		FIRST_TAG + number,
		call->traits & CALL_INJECTS ? NULL : new_post(name, !call->receive),
	};
	ssize_t result;

	local.buffer += number * large;
	memset(local.buffer, call->receive ? 'a' + (int)number : 0, size);
	for (;;) {
		ledger_begin();
		result = ledger_end(name, size, call->post(&request));
		if (result != -FI_EAGAIN)
			break;
		progress(deadline);
	}
	check_result(result, name);
}

static void check_data(size_t number, size_t size)
{
	for (size_t i = 0; i < size; i++)
		EXPECT(receiver->buffer[number * large + i] == 'a' + (int)number);
}

static void exchange(void)
{
	static const char *const families[][BATCH] = {
		{ "fi_send", "fi_inject", "fi_senddata", "fi_sendmsg" },
		{ "fi_tsend", "fi_tinject", "fi_tsend", "fi_tsendmsg" },
	};
	const size_t sizes[BATCH] = { 100, SMALL, 1000, large };
	uint64_t sent = 0;

	for (size_t family = 0; family < ARRAY_LENGTH(families); family++) {
		if (!(fixture.options.caps & (family ? FI_TAGGED : FI_MSG)))
			continue;
		for (size_t i = 0; i < BATCH; i++)
			post_message(call_named(families[family][i])->receive, i, sizes[i]);
		for (size_t i = 0; i < BATCH; i++)
			post_message(families[family][i], i, sizes[i]);
		sent += BATCH;
		if (scene->counters)
			await_counters(sent);
		await_completions();
		for (size_t i = 0; i < BATCH; i++)
			check_data(i, sizes[i]);
	}
}

static void receive_with(uint64_t flags, struct post *post)
{
	const size_t count = flags & FI_PEEK ? 0 : 1;
	const struct fi_msg_tagged message = {
		.msg_iov = &(struct iovec){ receiver->buffer, SMALL },
		.desc = &receiver->descriptor,
		.iov_count = count,
		.addr = FI_ADDR_UNSPEC,
		.tag = FIRST_TAG,
		.context = post,
	};
	ssize_t result;

	*post = (struct post){ post->context, post->call, .receives = true };
	result = TRY_BYTES(count * SMALL, fi_trecvmsg, receiver->ep, &message,
			   flags | FI_COMPLETION);
	check_result(result, "fi_trecvmsg");
	await_completions();
}

static void probe(void)
{
	const uint64_t deadline = deadline_from_now();
	struct post *claim;

	receive_with(FI_PEEK, new_post("peek", true));
	EXPECT(posts[0].error == FI_ENOMSG);
	post_message("fi_tinject", 0, SMALL);
	claim = new_post("claim", true);
	do {
		check_deadline(deadline, "a peek to find the message");
		receive_with(FI_PEEK | FI_CLAIM, claim);
	} while (claim->error == FI_ENOMSG);
	EXPECT(!claim->error && claim->entry.len == SMALL && claim->entry.tag == FIRST_TAG);
	receive_with(FI_CLAIM, claim);
	check_data(0, SMALL);
}

static const struct scene scenes[] = {
	{ "read", exchange, .reader = READ },
	{ "sread", exchange, .reader = SREAD },
	{ "readfrom", exchange, .reader = READFROM },
	{ "sreadfrom", exchange, .reader = SREADFROM },
	{ "counters", exchange, .counters = true },
	{ "stranger", exchange, .stranger = true },
	{ "stranger_from", exchange, .reader = READFROM, .stranger = true },
	{ "probe", probe, .reader = READ },
};

/* Only the members that libfabric defines for such a completion. */
static void print_post(const struct post *post)
{
	printf("{\"call\": \"%s\", \"error\": %d, \"flags\": %" PRIu64, post->call, post->error,
	       post->entry.flags);
	if (post->receives)
		printf(", \"length\": %zu", post->entry.len);
	if (post->receives && (post->entry.flags & FI_TAGGED))
		printf(", \"tag\": %" PRIu64, post->entry.tag);
	if (post->receives && (post->entry.flags & FI_REMOTE_CQ_DATA))
		printf(", \"data\": %" PRIu64, post->entry.data);
	if (post->receives && (fixture.options.caps & FI_SOURCE))
		printf(", \"source\": %" PRId64, (int64_t)post->source);
	printf("}");
}

static void play(struct fixture_options options)
{
	if (scene->reader != READFROM && scene->reader != SREADFROM)
		options.caps &= ~FI_SOURCE;
	if (scene->reader == SREAD || scene->reader == SREADFROM || scene->counters)
		options.wait_object = FI_WAIT_UNSPEC;
	options.counters = scene->counters;
	options.stranger = scene->stranger;
	post_count = 0;

	fixture_open(&fixture, &options);
	/* Some providers break only on an empty queue, which a scene might never meet. */
	progress(deadline_from_now());
	scene->play();
	if (closes)
		fixture_close(&fixture);

	printf("{\"scene\": \"%s\", \"completions\": [", scene->name);
	for (size_t i = 0; i < post_count; i++) {
		printf("%s", i ? ", " : "");
		print_post(&posts[i]);
	}
	printf("]}\n");
	fflush(stdout);
}

int main(int argc, char **argv)
{
	struct fixture_options options;
	struct list names;

	arguments_init(argc, argv);
	options = fixture_options_from_arguments();
	names = argument_list("scenes", "read");
	large = argument_number("large", 70000);
	closes = argument_number("close", 1) != 0;
	arguments_done();
	options.mode = FI_CONTEXT | FI_CONTEXT2;
	options.buffer_size = BATCH * large;

	for (size_t i = 0; i < names.count; i++) {
		for (scene = scenes; strcmp(scene->name, names.items[i]);)
			if (++scene == scenes + ARRAY_LENGTH(scenes))
				die("there is no scene '%s'", names.items[i]);
		play(options);
	}
	ledger_print();
	return 0;
}
