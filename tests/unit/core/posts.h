/* One domain's pending table, with two CQs and two endpoints, and no provider. */
#ifndef LFI_TESTS_POSTS_H
#define LFI_TESTS_POSTS_H

#include "../unit.h"
#include "pending/lifetime.h"
#include "pending/lookup.h"
#include "pending/queue.h"

#define SEND (FI_MSG | FI_SEND)
#define RECV (FI_MSG | FI_RECV)
#define TSEND (FI_TAGGED | FI_SEND)
#define TRECV (FI_TAGGED | FI_RECV)
#define MAX_CONTEXTS 4096

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_domain, close_domain)

struct post {
	uintptr_t context;
	uint64_t flags, tag, ignore, peer;
	size_t endpoint, cq;
	bool is_shared;
	struct completion_fault fault;
};

static struct channel unpublished = { .index = -1 };
static struct object domain = { .kind = KIND_DOMAIN };
static struct object owner = { .channel = &unpublished, .parent = &domain };
static struct pending_table *table;
static struct cq_state cqs[2];
static struct endpoint_state endpoints[2];

/* What the watcher has heard, by context. */
static struct {
	unsigned count;
	enum pending_end end;
} retired[MAX_CONTEXTS];
static unsigned added_count, retired_count;

static inline void note_retired(const struct pending_op *op, enum pending_end end)
{
	retired[(uintptr_t)op->context].count++;
	retired[(uintptr_t)op->context].end = end;
	retired_count++;
}

static inline void ignore_arrival(const struct pending_op *op,
				  const struct fi_cq_tagged_entry *entry, size_t size)
{
	(void)op;
	(void)entry;
	(void)size;
}

#define assert_retired(context, how)                         \
	do {                                                 \
		assert_int_equal(retired[context].count, 1); \
		assert_int_equal(retired[context].end, how); \
	} while (0)

static inline int open_domain(void **state)
{
	static const struct pending_watcher watcher = { .arrived = ignore_arrival,
							.retired = note_retired };

	(void)state;
	pending_watcher = &watcher;
	memset(retired, 0, sizeof(retired));
	added_count = retired_count = 0;
	table = pending_table_create();
	if (!table)
		return -1;
	for (size_t i = 0; i < 2; i++) {
		cqs[i] = (struct cq_state){ .next = table->cqs,
					    .table = table,
					    .entry_size = sizeof(struct fi_cq_tagged_entry) };
		table->cqs = &cqs[i];
		endpoints[i] = (struct endpoint_state){ .table = table,
							.object = &owner,
							.root = &endpoints[i] };
	}
	return 0;
}

static inline void close_endpoint(size_t index)
{
	struct object object = { .endpoint = &endpoints[index] };

	pending_closed(&object);
}

/* Whatever a test has done, each record ends once, and every count returns to zero. */
static inline int close_domain(void **state)
{
	(void)state;
	for (size_t i = 0; i < 2; i++) {
		assert_null(table->holder);
		close_endpoint(i);
		assert_int_equal(endpoints[i].held_count, 0);
		assert_int_equal(endpoints[i].stuck_count, 0);
	}
	for (size_t i = 0; i < 2; i++) {
		queue_free(&cqs[i]);
		assert_true(queue_is_empty(&cqs[i]));
	}
	assert_int_equal(retired_count, added_count);
	assert_int_equal(table->twin_count, 0);
	assert_int_equal(table->twins[CHAIN_BY_TAG], 0);
	pending_table_free(table);
	return 0;
}

/* A record that has no stage yet. With one thread, the tests need not take the table's lock. */
static inline struct pending_op *describe(struct post post)
{
	struct pending_op *op = pending_add(&endpoints[post.endpoint]);

	if (!op)
		abort();
	op->cq = post.is_shared ? NULL : &cqs[post.cq];
	op->context = (void *)post.context;
	op->flags = post.flags;
	op->tag = post.tag;
	op->ignore = post.ignore;
	op->bytes = 0;
	op->peer = post.peer;
	op->fault = post.fault;
	op->has_fault = fault_decides_outcome(&post.fault) || post.fault.hold_ns;
	op->is_watched = true;
	added_count++;
	return op;
}

/* As posting.c does for a post that the provider gets. */
static inline struct pending_op *follow(struct post post)
{
	struct pending_op *op = describe(post);

	pending_await(op);
	if (post.fault.error)
		pending_count_failure(op, 1);
	return op;
}

/* POST(context, flags, .member = ...) */
#define POST(id, ...) follow((struct post){ .context = id, .flags = __VA_ARGS__ })

#endif
