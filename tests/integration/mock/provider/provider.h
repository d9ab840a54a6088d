/* What the parts of the mock provider share. */
#ifndef LFI_TESTS_MOCK_PROVIDER_H
#define LFI_TESTS_MOCK_PROVIDER_H

#include "mock.h"

enum quirk {
	QUIRK_OWN_TABLE,
	QUIRK_REUSE,
	QUIRK_BUSY,
	QUIRK_REPLACE,
	QUIRK_REPLACE_BOUND,
	QUIRK_COPY,
	QUIRK_SIZE_ZERO,
	QUIRK_SIZE_LARGE,
	QUIRK_SIZE_PAST_MAPPING,
	QUIRK_FUTURE,
	QUIRK_NULLS,
	QUIRK_REGION_CACHE,
	QUIRK_THREAD,
	QUIRK_COMPLETES,
	QUIRK_JOURNAL,
	QUIRK_SLOW_THREAD,
	QUIRK_EFA,
	QUIRK_CXI,
	QUIRK_OPX,
	QUIRK_LOSES_SIGNALS,
	QUIRK_COUNT
};

#define CQ_SIZE 32

/* Lies before each fid, so that the fid ends where its mapping does. */
struct state {
	struct fid_domain *domain;
	struct fi_ops_msg *own_table;
	struct fid_cq *cq;
	struct fid_cntr *counter;
	struct fid_ep *shared_rx;
	unsigned int users;
	bool refused_close;

	/* For completions.c. */
	struct fid_cntr *receive_counter;
	struct fi_cq_tagged_entry entries[CQ_SIZE];
	size_t written, taken;
	uint64_t successes, errors;
	bool is_signalled;
	unsigned int signal_count;
};

static inline struct state *state_of(void *fid)
{
	return (struct state *)fid - 1;
}

/* memory.c: zeroed blocks that end at an unreadable page, and are unreadable once freed. */
void *guarded_allocate(size_t size);
void guarded_free(void *block);
bool is_guarded(const void *pointer);
_Noreturn void give_up(const char *reason);

/* slots.c */
void *table_new(enum table table);
void *table_shared(enum table table);
size_t table_size(enum table table);
/* True if the script took the call. */
bool script_takes(const struct mock_call *call);

/* objects.c */
int64_t behave(enum op op, const uint64_t *arguments);
int open_fabric(struct fid_fabric **fabric);

/* completions.c: false for an op that it has nothing to do with. */
bool completions_behave(enum op op, const uint64_t *arguments, int64_t *result);
void completions_post(enum op op, void *ep, uint64_t context);

/* quirks.c */
void quirks_read(void);
bool has(enum quirk quirk);
void quirks_at_open(struct fid_ep *ep);
void quirks_at_change(struct fid_ep *ep);
void quirks_at_enable(struct fid_ep *ep);
void quirks_at_send(struct fid_ep *ep);
int quirks_at_close(struct fid_ep *ep);

#endif
