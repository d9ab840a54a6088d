/*
 * What providers for hardware do to their tables. The Nth time that a quirk changes a table, the
 * function it puts there returns N, so a program sees which one its call reached.
 */
#include <pthread.h>
#include <string.h>

#include "provider.h"

static const char *const names[QUIRK_COUNT] = {
	[QUIRK_OWN_TABLE] = "own-table",	 /* verbs: one per endpoint, written to and freed */
	[QUIRK_REUSE] = "reuse",		 /* freed memory is handed out again */
	[QUIRK_BUSY] = "busy",			 /* an endpoint's first close fails */
	[QUIRK_REPLACE] = "replace",		 /* psm, cxi, opx: a new table at each change */
	[QUIRK_REPLACE_BOUND] = "replace-bound", /* efa, opx, verbs: for what is bound */
	[QUIRK_COPY] = "copy",			 /* a new table, copied from the current one */
	[QUIRK_SIZE_ZERO] = "size-zero",
	[QUIRK_SIZE_LARGE] = "size-large",
	[QUIRK_SIZE_PAST_MAPPING] = "size-past-mapping",
	[QUIRK_FUTURE] = "future",
	[QUIRK_NULLS] = "nulls",
	[QUIRK_REGION_CACHE] = "region-cache",
	[QUIRK_THREAD] = "thread", /* a send makes a thread of the provider call its objects */
	[QUIRK_COMPLETES] = "completes",     /* posts complete, and CQs and counters work */
	[QUIRK_JOURNAL] = "journal",	     /* every call is appended to the file of that name */
	[QUIRK_SLOW_THREAD] = "slow-thread", /* a second thread pauses with what it has read */
	[QUIRK_EFA] = "efa", /* `cond` points to a threshold, and err_data is a string */
	[QUIRK_CXI] = "cxi", /* fi_cq_signal() says -FI_ENOSYS */
	[QUIRK_OPX] = "opx", /* counters have no adderr and no seterr */
	[QUIRK_LOSES_SIGNALS] = "loses-signals", /* the first four of a CQ wake nobody */
};
static bool chosen[QUIRK_COUNT];

void quirks_read(void)
{
	for (const char *word = getenv("MOCK_QUIRKS"); word && *word;) {
		const size_t length = strcspn(word, ",");
		size_t i = 0;

		while (strlen(names[i]) != length || strncmp(names[i], word, length) != 0)
			if (++i == QUIRK_COUNT)
				give_up("unknown word in MOCK_QUIRKS");
		chosen[i] = true;
		word += length + strspn(word + length, ",");
	}
}

bool has(enum quirk quirk)
{
	return chosen[quirk];
}

#define UNUSED __attribute__((unused))
#define TRANSFER(name, buffer_type, number)                                                  \
	static ssize_t name##_##number(UNUSED struct fid_ep *ep, UNUSED buffer_type *buffer, \
				       UNUSED size_t length, UNUSED void *descriptor,        \
				       UNUSED fi_addr_t peer, UNUSED void *context)          \
	{                                                                                    \
		return number;                                                               \
	}
#define DEFINE_VERSION(number)                                                       \
	TRANSFER(send, const void, number)                                           \
	TRANSFER(recv, void, number)                                                 \
	static ssize_t read_##number(UNUSED struct fid_cq *cq, UNUSED void *entries, \
				     UNUSED size_t count)                            \
	{                                                                            \
		return number;                                                       \
	}
#define LIST_VERSION(number) { send_##number, recv_##number, read_##number },
#define NUMBERS (1, 2, 3, 4, 5, 6, 7, 8)

MAP(DEFINE_VERSION, NUMBERS)

static const struct version {
	msg_send_fn send;
	msg_recv_fn recv;
	cq_read_fn read;
} versions[] = { MAP(LIST_VERSION, NUMBERS) };

static const struct version *next_version(void)
{
	static size_t used;

	if (used == sizeof(versions) / sizeof(versions[0]))
		give_up("too many changes");
	return &versions[used++];
}

void quirks_at_open(struct fid_ep *ep)
{
	if (!has(QUIRK_OWN_TABLE))
		return;
	ep->msg = state_of(ep)->own_table = table_new(TABLE_msg);
	ep->msg->send = next_version()->send;
}

void quirks_at_change(struct fid_ep *ep)
{
	if (has(QUIRK_REPLACE))
		ep->msg = table_new(TABLE_msg);
	if (has(QUIRK_REPLACE) || has(QUIRK_OWN_TABLE))
		ep->msg->send = next_version()->send;
	if (has(QUIRK_COPY)) {
		ep->msg = memcpy(table_new(TABLE_msg), ep->msg, table_size(TABLE_msg));
		ep->msg->recv = next_version()->recv;
	}
}

static void check_own_table(struct fid_ep *ep)
{
	if (state_of(ep)->own_table && ep->msg != state_of(ep)->own_table)
		give_up("ep->msg is not the table that it allocated");
}

void quirks_at_enable(struct fid_ep *ep)
{
	const struct state *state = state_of(ep);

	check_own_table(ep);
	quirks_at_change(ep);
	if (has(QUIRK_REPLACE_BOUND) && state->cq) {
		state->cq->ops = table_new(TABLE_cq);
		state->cq->ops->read = next_version()->read;
	}
	if (has(QUIRK_REPLACE_BOUND) && state->shared_rx) {
		state->shared_rx->msg = table_new(TABLE_msg);
		state->shared_rx->msg->recv = next_version()->recv;
	}
}

static void *make_progress(void *ep)
{
	const struct state *state = state_of(ep);
	struct fi_cq_entry entry;
	struct fid_ep *inner;

	if (fi_cntr_add(state->counter, 1) || fi_cq_read(state->cq, &entry, 1) ||
	    fi_recv(ep, NULL, 0, NULL, 0, NULL) || fi_endpoint(state->domain, NULL, &inner, NULL))
		give_up("a call of its own thread failed");
	if (!mock_is_untouched(&inner->fid) || fi_close(&inner->fid))
		give_up("an endpoint of its own was patched");
	return NULL;
}

void quirks_at_send(struct fid_ep *ep)
{
	pthread_t thread;

	if (has(QUIRK_THREAD) &&
	    (pthread_create(&thread, NULL, make_progress, ep) || pthread_join(thread, NULL)))
		give_up("no thread");
}

int quirks_at_close(struct fid_ep *ep)
{
	struct state *state = state_of(ep);

	check_own_table(ep);
	if (has(QUIRK_BUSY) && !state->refused_close) {
		state->refused_close = true;
		return -FI_EBUSY;
	}
	if (state->own_table)
		guarded_free(ep->msg);
	return 0;
}
