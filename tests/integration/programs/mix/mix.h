/* What the files of the program `mix` share. main.c says what it does. */
#ifndef LFI_TESTS_MIX_H
#define LFI_TESTS_MIX_H

#include <stdatomic.h>

#include "fixture/fixture.h"

#define THREADS 4
/* Node T has its receives posted by thread T. Node THREADS + T is that thread's visitor. */
#define NODES (2 * THREADS)
#define MAX_OPS 4096
#define MAX_SIZE ((size_t)256 << 10)
#define WORD sizeof(uint64_t)

enum family {
	MESSAGE,
	TAGGED,
	WRITE,
	READ,
	ATOMIC,
	FETCH,
	COMPARE,
	FAMILIES
};
enum form {
	PLAIN,
	VECTOR,
	MSG,
	INJECT,
	DATA,
	INJECT_DATA,
	FORMS
};

/* What a run can leave out, for a provider that cannot do it. */
enum feature {
	ATOMICS = 1 << 0,
	DELIVERY = 1 << 1,  /* FI_DELIVERY_COMPLETE and FI_TRANSMIT_COMPLETE */
	DEPARTURE = 1 << 2, /* a visitor is closed while the others work */
	EMPTY_RMA = 1 << 3,
	FENCE = 1 << 4,
	INJECT_ATOMIC = 1 << 5, /* FI_INJECT on an atomic */
	INJECT_FLAG = 1 << 6,	/* FI_INJECT on anything */
	LARGE = 1 << 7,		/* more bytes than an inject takes */
	ORDER = 1 << 8,		/* the hints ask for it */
	UNEXPECTED = 1 << 9,	/* messages that come before their receives */
	ABANDON = 1 << 10,	/* endpoints are closed over sends that were just posted */
};

/* One transmit: first what the seed decides, and then what became of it. */
struct op {
	enum family family;
	enum form form;
	unsigned int thread, from, to;
	uint64_t flags;
	size_t size;
	size_t cut;		   /* the length of the first of two iovecs, or 0 for one */
	size_t offset;		   /* in the target's window */
	const char *payload;	   /* what is sent */
	const char *before;	   /* what the window holds when the op gets there */
	uint64_t running_sum;	   /* `before`, if earlier atomics add to the same word */
	bool follows, is_followed; /* by such an atomic */
	bool registers, cancels, completes;

	char *buffer, *result;
	struct fid_mr *region;
	atomic_bool is_completed, is_cancelled, has_arrived;
};

struct receive {
	char *buffer;
	struct op *_Atomic op; /* NULL for an empty message, which nothing identifies */
	atomic_bool is_completed;
};

struct receive_queue {
	struct receive *receives;
	size_t planned, posted;
	atomic_size_t completed;
};

struct node {
	struct fid_domain *domain;
	struct fid_av *av;
	struct fid_cq *cq;
	struct fid_cntr *transmits, *receives;
	struct fid_ep *ep;
	fi_addr_t addresses[NODES];
	bool completes_by_default;
	atomic_size_t posted;
	struct receive_queue queues[TAGGED + 1];

	char *window;
	size_t window_size;
	struct fid_mr *region;
	uint64_t base, key;
};

struct mix {
	struct fixture_options options;
	uint64_t without; /* enum feature */
	struct fi_info *info;
	struct fid_fabric *fabric;
	struct node nodes[NODES];
	struct op ops[MAX_OPS];
	size_t op_count;
	size_t greetings; /* the first ops, which make the connections */
};

/* Sums of hashes, so that the order in which threads add to them does not matter. */
struct digest {
	_Atomic uint64_t data, completions, counters;
};

extern struct mix mix;
extern struct digest digest;

static inline bool has(enum feature feature)
{
	return !(mix.without & feature);
}

static inline bool is_shared(void)
{
	return mix.options.threading == FI_THREAD_SAFE;
}

static inline size_t index_of(const struct op *op)
{
	return (size_t)(op - mix.ops);
}

static inline bool is_send(const struct op *op)
{
	return op->family <= TAGGED;
}

static inline bool fetches(const struct op *op)
{
	return op->family == READ || op->family >= FETCH;
}

static inline bool is_injected(const struct op *op)
{
	return op->form == INJECT || op->form == INJECT_DATA || (op->flags & FI_INJECT);
}

static inline bool has_data(const struct op *op)
{
	return op->form >= DATA || (op->flags & FI_REMOTE_CQ_DATA);
}

/* plan.c */
uint64_t scramble(uint64_t value);
uint64_t random_below(uint64_t *state, uint64_t limit);
void plan_round(uint64_t seed, size_t ops_per_thread);

/* nodes.c */
void *allocate(size_t size);
void fabric_open(void);
void fabric_close(void);
void nodes_open(void);
void nodes_close(void);

/* post.c */
void op_prepare(struct op *op);
ssize_t op_post(struct op *op);
/* Overwrites and frees what the op sent, and closes its MR. */
void op_release(struct op *op);
void post_receives(struct node *node);

/* check.c: each ends the program at a fault. */
_Noreturn void op_fail(const struct op *op, const char *fault);
void check_completion(struct node *node, const struct fi_cq_tagged_entry *entry);
void check_error(const struct fi_cq_err_entry *entry);
/* What the CQs, or else the memory, have yet to show of @op; or NULL. */
const char *awaited_entry(const struct op *op);
const char *awaited_data(const struct op *op);
/* Adds the round to the digest, and returns how many messages passed an earlier one. */
size_t check_round(void);

#endif
