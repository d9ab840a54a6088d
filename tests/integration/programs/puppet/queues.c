/* The commands that read a queue or wait for it. They die if a read writes past its buffer. */
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "puppet.h"

#define MAX_BATCH 32
#define GUARD 0xa5

struct reading {
	struct fid_cq *cq;
	size_t batch;
	bool blocks, wants_sources;
	int timeout;
	size_t threshold;	  /* 0 for no condition */
	struct fid_cntr *counter; /* waited for in place of the queue */
	ssize_t result;
	uint64_t ended_ns;
	struct fi_cq_tagged_entry entries[MAX_BATCH + 1];
	fi_addr_t sources[MAX_BATCH];
};

static struct reading blocked;
static pthread_t blocked_thread;

static size_t entry_size(void)
{
	switch (fixture.options.cq_format) {
	case FI_CQ_FORMAT_MSG:
		return sizeof(struct fi_cq_msg_entry);
	case FI_CQ_FORMAT_DATA:
		return sizeof(struct fi_cq_data_entry);
	case FI_CQ_FORMAT_TAGGED:
		return sizeof(struct fi_cq_tagged_entry);
	default:
		return sizeof(struct fi_cq_entry);
	}
}

static void check_guard(const void *buffer, size_t used, size_t size)
{
	for (size_t i = used; i < size; i++)
		if (((const unsigned char *)buffer)[i] != GUARD)
			die("byte %zu was written, past the %zu that were offered", i, used);
}

static struct reading reading_from_arguments(void)
{
	return (struct reading){ .cq = peer_argument("peer", 0)->cq,
				 .batch = argument_number("batch", 1),
				 .wants_sources = argument_number("sources", 0),
				 .blocks = argument("timeout", NULL),
				 .timeout = (int)argument_number("timeout", 0),
				 .threshold = argument_number("threshold", 0),
				 .counter = argument_number("counter", 0) ? counter_argument()
									  : NULL };
}

static void *read_once(void *data)
{
	struct reading *reading = data;
	struct fid_cq *cq = reading->cq;
	void *entries = memset(reading->entries, GUARD, sizeof(reading->entries));
	const void *condition = reading->threshold ? &reading->threshold : NULL;

	if (reading->counter)
		reading->result =
			fi_cntr_wait(reading->counter, reading->threshold, reading->timeout);
	else if (reading->blocks && reading->wants_sources)
		reading->result = fi_cq_sreadfrom(cq, entries, reading->batch, reading->sources,
						  condition, reading->timeout);
	else if (reading->blocks)
		reading->result =
			fi_cq_sread(cq, entries, reading->batch, condition, reading->timeout);
	else if (reading->wants_sources)
		reading->result = fi_cq_readfrom(cq, entries, reading->batch, reading->sources);
	else
		reading->result = fi_cq_read(cq, entries, reading->batch);
	reading->ended_ns = now_ns();
	check_guard(entries, reading->batch * entry_size(), sizeof(reading->entries));
	return NULL;
}

/* Leaves the JSON object open. */
static void print_members(const void *start, size_t size, uint64_t ns)
{
	struct fi_cq_tagged_entry entry = { 0 };

	memcpy(&entry, start, size);
	printf("{\"context\": %" PRIuPTR ", \"flags\": %" PRIu64 ", \"len\": %zu, \"tag\": %" PRIu64
	       ", \"data\": %" PRIu64 ", \"ns\": %" PRIu64,
	       (uintptr_t)entry.op_context, entry.flags, entry.len, entry.tag, entry.data, ns);
}

static size_t print_entries(const struct reading *reading)
{
	for (ssize_t i = 0; i < reading->result; i++) {
		print_members((const char *)reading->entries + (size_t)i * entry_size(),
			      entry_size(), reading->ended_ns);
		printf(", \"source\": %" PRId64 ", \"error\": 0}, ", (int64_t)reading->sources[i]);
	}
	return reading->result > 0 ? (size_t)reading->result : 0;
}

/* 1.5 added err_data_size, and 1.20 the source after it. */
static size_t error_size(void)
{
	const uint32_t version = fixture.options.api_version;

	return offsetof(struct fi_cq_err_entry, err_data_size) +
	       (version >= FI_VERSION(1, 5) ? sizeof(size_t) : 0) +
	       (version >= FI_VERSION(1, 20) ? sizeof(fi_addr_t) : 0);
}

static ssize_t print_error(struct fid_cq *cq)
{
	struct fi_cq_err_entry room[2];
	fi_addr_t source;
	char text[256], data[16] = "stale";
	const char *meaning;
	ssize_t result;

	memset(room, GUARD, sizeof(room));
	memset(room, 0, error_size());
	if (argument_number("err_data", 0)) {
		room->err_data = data;
		room->err_data_size = sizeof(data);
	}
	result = fi_cq_readerr(cq, room, 0);
	check_guard(room, error_size(), sizeof(room));
	if (result <= 0)
		return result;
	/* Programs pass every error entry on to the provider like this. */
	meaning = fi_cq_strerror(cq, room->prov_errno, room->err_data, text, sizeof(text));
	memcpy(&source,
	       (char *)room + offsetof(struct fi_cq_err_entry, err_data_size) + sizeof(size_t),
	       sizeof(source));
	print_members(room, sizeof(struct fi_cq_tagged_entry), now_ns());
	printf(", \"prov_errno\": %d", room->prov_errno);
	printf(", \"meaning\": \"%s\", \"err_data\": \"%s\"", meaning ? meaning : "", data);
	printf(", \"prov_errno\": %d", room->prov_errno);
	printf(", \"source\": %" PRId64 ", \"olen\": %zu, \"error\": %d}, ", (int64_t)source,
	       room->olen, room->err);
	return result;
}

/* The commands up to command_join() print a list of entries that ends with a result. */
void command_collect(void)
{
	struct reading reading = reading_from_arguments();
	const uint64_t wanted = argument_number("count", 1);
	const uint64_t deadline = now_ns() + argument_number("ms", 5000) * NS_PER_MS;
	size_t count = 0;

	printf("[");
	while (count < wanted && now_ns() < deadline) {
		nudge();
		read_once(&reading);
		count += print_entries(&reading);
		if (reading.result == -FI_EAVAIL)
			count += (size_t)CHECK(print_error(reading.cq));
	}
	printf("%zu]", count);
}

static void print_reading(const struct reading *reading)
{
	printf("[");
	print_entries(reading);
	printf("%zd]", reading->result);
}

void command_read(void)
{
	struct reading reading = reading_from_arguments();

	read_once(&reading);
	print_reading(&reading);
}

void command_readerr(void)
{
	printf("[");
	printf("%zd]", print_error(peer_argument("peer", 0)->cq));
}

void command_join(void)
{
	pthread_join(blocked_thread, NULL);
	print_reading(&blocked);
}

/* As command_read(), in a thread that command_join() waits for. */
void command_block(void)
{
	blocked = reading_from_arguments();
	printf("%d", pthread_create(&blocked_thread, NULL, read_once, &blocked));
}

void command_trywait(void)
{
	struct fid *fid = &peer_argument("peer", 0)->cq->fid;

	printf("%d", fi_trywait(fixture.fabric, &fid, 1));
}

/* Prints 1 if the queue's wait descriptor becomes readable within timeout=. */
void command_poll(void)
{
	struct pollfd descriptor = { .events = POLLIN };

	CHECK(fi_control(&peer_argument("peer", 0)->cq->fid, FI_GETWAIT, &descriptor.fd));
	printf("%d", poll(&descriptor, 1, (int)argument_number("timeout", 0)));
}
