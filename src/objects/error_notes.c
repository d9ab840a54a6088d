#include "objects/error_notes.h"

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "objects/peers.h"
#include "results/event.h"
#include "results/writer.h"
#include "runtime/facts.h"
#include "runtime/lock.h"

#define TABLE_BITS 10
#define MAX_NOTES 768

/* Read without a lock, since a loop of probes has two errors at each turn. */
static struct error_chunk *notes[BIT(TABLE_BITS)];
static uint32_t note_count, generation;
/* The notes of -FI_EAVAIL from queues, up to the first NULL. */
static struct error_chunk *announcements[MAX_NOTES + 1];
static uint32_t announcement_count;

static bool is_announcement(const struct error_chunk *seen)
{
	return seen->error == FI_EAVAIL && seen->op != OP_cntr_wait;
}

static bool is_same(const struct error_chunk *a, const struct error_chunk *b)
{
	return a->op == b->op && a->channel == b->channel && a->error == b->error &&
	       a->kind == b->kind &&
	       !((a->flags ^ b->flags) &
		 (ERROR_IS_LATE | ERROR_IS_INJECTED | ERROR_AT_ARRIVAL | ERROR_HAS_OWN_CODE));
}

/* Returns the note, or NULL; and in *@index where it is or would go. */
static struct error_chunk *find(const struct error_chunk *seen, size_t *index)
{
	const uint64_t key =
		(uint64_t)seen->channel << 48 | (uint64_t)seen->op << 32 | (uint32_t)seen->error;
	struct error_chunk *note;

	*index = key * RANDOM_STEP >> (64 - TABLE_BITS);
	while ((note = ACQUIRE(&notes[*index])) && !is_same(note, seen))
		*index = (*index + 1) % ARRAY_SIZE(notes);
	return note;
}

static __attribute__((noinline)) struct error_chunk *add(const struct error_chunk *seen,
							 const char *address)
{
	static bool said_full;
	RESULTS_LOCKED();
	struct error_chunk fixed = *seen, *note;
	size_t index;

	/* Those are in the file of the process that this one was forked from. */
	if (generation != this_process.generation) {
		memset((void *)notes, 0, sizeof(notes));
		memset((void *)announcements, 0, announcement_count * sizeof(void *));
		note_count = announcement_count = 0;
		RELEASE(&generation, this_process.generation);
	}
	note = find(seen, &index);
	if (note)
		return note;
	if (note_count == MAX_NOTES) {
		complain_once(&said_full, "over %d kinds of error came; the rest are not named",
			      MAX_NOTES);
		return NULL;
	}
	text_add(&TEXT_IN(fixed.op_name), op_infos[seen->op].name);
	fixed.time_ns = clock_wall();
	note = writer_append_strings(CHUNK_ERROR, &fixed, sizeof(fixed), &address, 1);
	note_count++;
	if (note && is_announcement(seen))
		RELEASE(&announcements[announcement_count++], note);
	RELEASE(&notes[index], note);
	return note;
}

void error_note(const struct error_chunk *seen, const struct object *endpoint)
{
	struct error_chunk *note = NULL;
	size_t index;

	/* A channel that only consumers want is not in the file. */
	if (seen->channel >= MAX_CHANNELS)
		return;
	if (likely(ACQUIRE(&generation) == this_process.generation))
		note = find(seen, &index);
	if (unlikely(!note))
		note = add(seen, endpoint ? peers_address(endpoint, seen->peer) : "");
	if (!note)
		return;
	RELAXED_ADD(&note->count, 1);
	if (is_announcement(seen))
		RELAXED_ADD(&note->unread, 1);
}

void error_note_entry_read(void)
{
	struct error_chunk *note;

	for (size_t i = 0; (note = ACQUIRE(&announcements[i])); i++)
		RELAXED_STORE(&note->unread, 0);
}

int64_t error_note_result(const struct counts_chunk *counts, int64_t result)
{
	error_note(&(struct error_chunk){ .op = counts->op,
					  .channel = counts->channel,
					  .error = (int32_t)-result },
		   NULL);
	return result;
}

void error_note_call(const struct call *call, uint32_t channel, int32_t error, uint32_t flags)
{
	struct error_chunk seen = {
		.op = call->op,
		.channel = channel,
		.error = error,
		.flags = flags | (op_has_field(call->op, FIELD_tag) ? ERROR_HAS_TAG : 0),
		.tag = call->hot.tag
	};

	if (op_infos[call->op].traits & OP_POST) {
		const struct object *endpoint = call->object;

		/* The fi_addr_t of a refused post may be none that the provider can be asked for.
		 */
		if (!endpoint->channel->asks_for_names || (flags & ERROR_IS_INJECTED))
			peers_meet(call);
		seen.flags |= ERROR_HAS_POST;
		seen.peer = (op_infos[call->op].traits & OP_RECV) && !endpoint->directs_receives
				    ? FI_ADDR_UNSPEC
				    : peers_plain_address(endpoint, call->hot.peer);
		if (endpoint->channel->type == ENDPOINT_MSG)
			seen.peer = FI_ADDR_UNSPEC;
		seen.bytes = call->hot.bytes;
	}
	error_note(&seen, seen.flags & ERROR_HAS_POST ? call->object : NULL);
}

int64_t error_note_event(struct call *call)
{
	const struct eq_readerr_arguments *read = &call->arguments->eq_readerr;
	const int64_t result = call_provider(call);

	if (result <= 0 || (read->flags & FI_PEEK))
		return result;
	error_note_entry_read();
	error_note(&(struct error_chunk){ .op = call->op,
					  .channel = call->channel,
					  .error = abs(read->buf->err),
					  .flags = ERROR_IS_LATE | ERROR_HAS_ENTRY,
					  .provider_code = read->buf->prov_errno },
		   NULL);
	return result;
}
