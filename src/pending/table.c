#include "pending/table.h"

#include "pending/lookup.h"

#define FIRST_BUCKET_BITS 8
#define BLOCK_RECORDS 128
#define MAX_RECORDS (1 << 20)

/* Records stay allocated as long as the table, so a stale pointer can be told by its sequence. */
struct pending_block {
	struct pending_block *next;
	struct pending_op records[BLOCK_RECORDS];
};

/* A completion, and the best posts found for it so far. */
struct post_search {
	const struct cq_state *cq;
	const void *context;
	uint64_t flags;
	const uint64_t *tag;
	struct pending_op *fitting, *with_other_tag;
};

const struct pending_watcher *pending_watcher;
void (*pending_judge)(struct pending_op *op, const struct fi_cq_tagged_entry *entry, size_t size,
		      const fi_addr_t *source);
void (*pending_hands_over)(struct checksum *checksum, enum pending_end end);
bool (*pending_ends_own)(void *context, bool has_failed);

struct pending_table *pending_table_create(void)
{
	struct pending_table *table = calloc(1, sizeof(*table));
	struct bucket *buckets = calloc(BIT(FIRST_BUCKET_BITS), sizeof(*buckets));

	if (!table || !buckets) {
		free(table);
		free(buckets);
		return NULL;
	}
	table->buckets = buckets;
	table->bucket_bits = FIRST_BUCKET_BITS;
	return table;
}

void pending_table_free(struct pending_table *table)
{
	while (table->blocks) {
		struct pending_block *block = table->blocks;

		table->blocks = block->next;
		free(block);
	}
	free(table->buckets);
	free(table);
}

/* Without memory the chains just get longer. */
static void add_buckets(struct pending_table *table)
{
	const size_t old_count = BIT(table->bucket_bits);
	struct bucket *old = table->buckets;
	struct bucket *buckets = calloc(4 * old_count, sizeof(*buckets));

	if (!buckets)
		return;
	table->buckets = buckets;
	table->bucket_bits += 2;
	for (size_t i = 0; i < old_count; i++) {
		for (struct pending_op *op = old[i].first, *next; op; op = next) {
			next = op->next;
			link_last(bucket_of(table, op->hash), op);
		}
	}
	free(old);
}

bool pending_grow(struct pending_table *table)
{
	KEEP_ERRNO();
	struct pending_block *block =
		table->capacity < MAX_RECORDS ? calloc(1, sizeof(*block)) : NULL;

	if (!block)
		return false;
	block->next = table->blocks;
	table->blocks = block;
	for (size_t i = BLOCK_RECORDS; i--;) {
		block->records[i].next = table->spare;
		table->spare = &block->records[i];
	}
	RELAXED_STORE(&table->capacity, table->capacity + BLOCK_RECORDS);
	if (table->capacity > BIT(table->bucket_bits) / 2)
		add_buckets(table);
	return true;
}

static enum chain chain_of_twin(struct pending_table *table, const struct pending_op *op)
{
	if (!is_receive(op->flags))
		return CHAIN_TRANSMITS;
	if (!(op->flags & FI_TAGGED))
		return CHAIN_UNTAGGED;
	if (!op->cq || op->cq->entry_size < sizeof(struct fi_cq_tagged_entry) ||
	    (table->twins[CHAIN_BY_TAG] && op->ignore != table->by_tag_ignore))
		return CHAIN_TAGGED;
	table->by_tag_ignore = op->ignore;
	return CHAIN_BY_TAG;
}

void pending_await_twin(struct pending_table *table, struct pending_op *op)
{
	table->twin_count++;
	op->chain = chain_of_twin(table, op);
	table->twins[op->chain]++;
	op->hash = hash_of(op->cq, op->context, op->chain, op->tag & ~op->ignore);
	link_last(bucket_of(table, op->hash), op);
}

void pending_pass_over(struct pending_op *op)
{
	*op->transmit_link = op->older_transmit;
	if (op->older_transmit)
		op->older_transmit->transmit_link = op->transmit_link;
	op->transmit_link = NULL;
}

static ALWAYS_INLINE void stop_awaiting(struct pending_table *table, struct pending_op *op)
{
	struct bucket *bucket = bucket_of(table, op->hash);

	*(op->previous ? &op->previous->next : &bucket->first) = op->next;
	*(op->next ? &op->next->previous : &bucket->last) = op->previous;
	if (op->transmit_link)
		pending_pass_over(op);
	if (op->chain != CHAIN_FIRST) {
		table->twin_count--;
		table->twins[op->chain]--;
	}
}

void pending_complete(struct pending_op *op)
{
	if (op->stage == STAGE_POSTED)
		stop_awaiting(op->endpoint->table, op);
	op->endpoint->stuck_count -= op->stage == STAGE_STUCK;
	op->stage = STAGE_COMPLETED;
}

void pending_count_failure(struct pending_op *op, int32_t change)
{
	struct counter_state *counter = counter_for(op->endpoint, op->flags);

	if (counter)
		ORDERED_ADD(&counter->due_to_fail, (uint32_t)change);
	if (op->fault.undelivered)
		RELAXED_ADD(op->fault.undelivered, (uint64_t)(int64_t)change);
}

void pending_replace_fault(struct pending_op *op, const struct completion_fault *fault)
{
	struct pending_op old = *op;

	op->fault = *fault;
	op->has_fault = fault->rules || fault->error || fault->note_hold;
	/* In this order, so that a counter's reader never finds that no failure is due. */
	if (fault->error)
		pending_count_failure(op, 1);
	if (old.has_fault && old.fault.error)
		pending_count_failure(&old, -1);
}

/* A receive that ends without a message has not delivered its fault, and the report says so. */
static void drop_fault(struct pending_op *op, enum pending_end end)
{
	op->endpoint->stuck_count -= op->stage == STAGE_STUCK;
	if (op->stage != STAGE_POSTED || !op->fault.error)
		return;
	if (end != END_REFUSED)
		op->fault.undelivered = NULL;
	pending_count_failure(op, -1);
}

static __attribute__((noinline)) void retire_more(struct pending_op *op, enum pending_end end)
{
	if (op->has_fault)
		drop_fault(op, end);
	if (op->has_checksum)
		pending_hands_over(op->checksum, end);
	op->has_checksum = false;
}

void pending_retire(struct pending_op *op, enum pending_end end)
{
	struct pending_table *table = op->endpoint->table;

	if (unlikely(op->needs_more))
		retire_more(op, end);
	if (likely(op->stage == STAGE_POSTED))
		stop_awaiting(table, op);
	*op->link = op->sibling;
	if (op->sibling)
		op->sibling->link = op->link;
	op->sequence = 0;
	op->next = table->spare;
	table->spare = op;
	if (op->is_watched)
		pending_watcher->retired(op, end);
}

static void keep_older(struct pending_op **kept, struct pending_op *op)
{
	if (!*kept || op->sequence < (*kept)->sequence)
		*kept = op;
}

static void search_chain(const struct pending_table *table, struct post_search *search,
			 enum chain chain)
{
	const uint64_t tag = search->tag ? *search->tag : 0;
	const uint64_t hash =
		hash_of(search->cq, search->context, chain, tag & ~table->by_tag_ignore);

	for (struct pending_op *op = bucket_of(table, hash)->first; op; op = op->next) {
		if (op->hash != hash || op->context != search->context || op->cq != search->cq)
			continue;
		if (!flags_fit(op->flags, search->context, search->flags)) {
			/* Within one chain only transmits differ in kind, and receives in
			 * FI_MULTI_RECV. */
			if (search->flags != FI_MULTI_RECV &&
			    (chain != CHAIN_TRANSMITS || is_receive(search->flags)))
				return;
		} else if (search->tag && is_receive(op->flags) && (op->flags & FI_TAGGED) &&
			   ((op->tag ^ tag) & ~op->ignore)) {
			keep_older(&search->with_other_tag, op);
		} else {
			keep_older(&search->fitting, op);
			return;
		}
	}
}

static bool fits_but_for_tag(struct pending_op *op, void *data)
{
	const struct post_search *search = data;

	return op->context == search->context && op->cq == search->cq &&
	       flags_fit(op->flags, search->context, search->flags);
}

static struct pending_op *search_all(const struct pending_table *table, struct post_search search)
{
	search_chain(table, &search, CHAIN_FIRST);
	for (enum chain chain = CHAIN_FIRST + 1; chain < CHAIN_COUNT; chain++) {
		if (table->twins[chain])
			search_chain(table, &search, chain);
	}
	if (search.fitting || search.with_other_tag)
		return search.fitting ? search.fitting : search.with_other_tag;
	/* Some providers leave the tag out of an error entry. */
	if (table->twins[CHAIN_BY_TAG] &&
	    flags_fit(FI_RECV | FI_TAGGED, search.context, search.flags))
		return pending_find(table, fits_but_for_tag, &search);
	return NULL;
}

struct pending_op *pending_match_slowly(struct cq_state *cq, const void *context, uint64_t flags,
					const uint64_t *tag)
{
	/* sockets sets FI_MSG on a tagged completion too. */
	struct post_search search = { cq,  context, flags & FI_TAGGED ? flags & ~FI_MSG : flags,
				      tag, NULL,    NULL };
	struct pending_op *op = search_all(cq->table, search);

	search.cq = NULL;
	return op || !cq->table->has_shared_receives ? op : search_all(cq->table, search);
}

struct pending_op *pending_find(const struct pending_table *table,
				bool (*visit)(struct pending_op *op, void *data), void *data)
{
	for (size_t i = 0; i < BIT(table->bucket_bits); i++) {
		for (struct pending_op *op = table->buckets[i].first; op; op = op->next) {
			if (visit(op, data))
				return op;
		}
	}
	return NULL;
}
