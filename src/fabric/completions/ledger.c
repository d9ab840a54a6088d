#include "fabric/completions/ledger.h"

#include "actions/random.h"

#define FIRST_BUCKET_BITS 8
#define BLOCK_ENTRIES 128
#define MAX_ENTRIES (1 << 20)

#define TRANSMIT_FLAGS (FI_SEND | FI_READ | FI_WRITE)
#define FAMILY_FLAGS (FI_MSG | FI_TAGGED | FI_RMA | FI_ATOMIC | FI_COLLECTIVE)
#define REMOTE_FLAGS (FI_REMOTE_READ | FI_REMOTE_WRITE)

/* Entries stay allocated as long as the ledger, so a stale pointer can be told by its sequence. */
struct entry_block {
	struct entry_block *next;
	struct entry entries[BLOCK_ENTRIES];
};

struct ledger *ledger_create(void)
{
	struct ledger *ledger = calloc(1, sizeof(*ledger));
	struct bucket *buckets = calloc(BIT(FIRST_BUCKET_BITS), sizeof(*buckets));

	if (!ledger || !buckets) {
		free(ledger);
		free(buckets);
		return NULL;
	}
	ledger->buckets = buckets;
	ledger->bucket_bits = FIRST_BUCKET_BITS;
	return ledger;
}

void ledger_free(struct ledger *ledger)
{
	while (ledger->blocks) {
		struct entry_block *block = ledger->blocks;

		ledger->blocks = block->next;
		free(block);
	}
	free(ledger->buckets);
	free(ledger);
}

static struct bucket *bucket_of(const struct ledger *ledger, const struct queue *queue,
				const void *context)
{
	const uint64_t hash = ((uintptr_t)context + (uintptr_t)queue) * RANDOM_STEP;

	return &ledger->buckets[hash >> (64 - ledger->bucket_bits)];
}

static void link_last(struct ledger *ledger, struct entry *entry)
{
	struct bucket *bucket = bucket_of(ledger, entry->queue, entry->context);

	entry->next = NULL;
	entry->previous = bucket->last;
	*(bucket->last ? &bucket->last->next : &bucket->first) = entry;
	bucket->last = entry;
}

/* Without memory the chains just get longer. */
static void spread(struct ledger *ledger)
{
	const size_t old_count = BIT(ledger->bucket_bits);
	struct bucket *old = ledger->buckets;
	struct bucket *buckets = calloc(4 * old_count, sizeof(*buckets));

	if (!buckets)
		return;
	ledger->buckets = buckets;
	ledger->bucket_bits += 2;
	for (size_t i = 0; i < old_count; i++) {
		for (struct entry *entry = old[i].first, *next; entry; entry = next) {
			next = entry->next;
			link_last(ledger, entry);
		}
	}
	free(old);
}

static __attribute__((noinline)) bool grow(struct ledger *ledger)
{
	KEEP_ERRNO();
	struct entry_block *block = ledger->count < MAX_ENTRIES ? calloc(1, sizeof(*block)) : NULL;

	if (!block)
		return false;
	block->next = ledger->blocks;
	ledger->blocks = block;
	for (size_t i = BLOCK_ENTRIES; i--;) {
		block->entries[i].next = ledger->spare;
		ledger->spare = &block->entries[i];
	}
	if (ledger->count >= BIT(ledger->bucket_bits) / 2)
		spread(ledger);
	return true;
}

struct entry *ledger_add(struct ledger *ledger, const struct entry *post)
{
	struct entry *entry;

	if (unlikely(!ledger->spare) && !grow(ledger))
		return NULL;
	entry = ledger->spare;
	ledger->spare = entry->next;
	*entry = *post;
	entry->slot = NULL;
	entry->sequence = ++ledger->sequence;
	link_last(ledger, entry);
	ledger->count++;
	return entry;
}

void ledger_remove(struct ledger *ledger, struct entry *entry)
{
	struct bucket *bucket = bucket_of(ledger, entry->queue, entry->context);

	*(entry->previous ? &entry->previous->next : &bucket->first) = entry->next;
	*(entry->next ? &entry->next->previous : &bucket->last) = entry->previous;
	entry->sequence = 0;
	entry->next = ledger->spare;
	ledger->spare = entry;
	ledger->count--;
}

/* Providers leave flags out, and some formats have none, so only a contradiction rules out. */
static bool flags_fit(uint64_t posted, const struct fi_cq_tagged_entry *completion)
{
	const uint64_t flags = completion->flags;

	/* A remote write uses up a receive on some providers, and then it has that context. */
	if (flags & REMOTE_FLAGS)
		return completion->op_context && (is_receive(posted) || (flags & TRANSMIT_FLAGS));
	if ((flags & (FI_RECV | TRANSMIT_FLAGS)) && is_receive(flags) != is_receive(posted))
		return false;
	return !(flags & FAMILY_FLAGS) || (flags & posted & FAMILY_FLAGS);
}

static struct entry *match_in(const struct ledger *ledger, const struct queue *queue,
			      const struct fi_cq_tagged_entry *completion, bool has_tag)
{
	struct entry *entry = bucket_of(ledger, queue, completion->op_context)->first;
	struct entry *other_tag = NULL;

	for (; entry; entry = entry->next) {
		if (entry->context != completion->op_context || entry->queue != queue ||
		    entry->fate.kind == FATE_STUCK || entry->is_parked ||
		    !flags_fit(entry->flags, completion))
			continue;
		if (!has_tag || !is_receive(entry->flags) || !(entry->flags & FI_TAGGED) ||
		    !((entry->tag ^ completion->tag) & ~entry->ignore))
			return entry;
		other_tag = other_tag ? other_tag : entry;
	}
	return other_tag;
}

struct entry *ledger_match(const struct ledger *ledger, const struct queue *queue,
			   const struct fi_cq_tagged_entry *completion, bool has_tag)
{
	struct entry *entry = match_in(ledger, queue, completion, has_tag);

	if (!entry && ledger->has_shared_receives)
		entry = match_in(ledger, NULL, completion, has_tag);
	return entry;
}

struct entry *ledger_find_stuck(const struct ledger *ledger, const struct queue *queue,
				const struct poster *poster, const void *context)
{
	struct entry *entry = bucket_of(ledger, queue, context)->first;

	while (entry && (entry->context != context || entry->poster != poster ||
			 entry->fate.kind != FATE_STUCK))
		entry = entry->next;
	return entry;
}

void ledger_each(struct ledger *ledger, void (*visit)(struct entry *entry, void *data), void *data)
{
	for (size_t i = 0; ledger->count && i < BIT(ledger->bucket_bits); i++) {
		for (struct entry *entry = ledger->buckets[i].first, *next; entry; entry = next) {
			next = entry->next;
			visit(entry, data);
		}
	}
}
