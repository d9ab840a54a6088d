#include "output/verdict/wait_text.h"

#include "base/heap.h"
#include "output/verdict/stance.h"

#define MAX_LINES 6

static int interest_of(const struct party_need *need)
{
	if (need_is_dropped(need))
		return 5;
	if (need->is_standing)
		return 0;
	if (need->peer && need->peer->is_culprit)
		return 4;
	if (need->peer && need->peer->outlook != OUTLOOK_MOVES)
		return 3;
	return need_is_from_any(need) ? 1 : 2;
}

const struct party_need *party_main_need(const struct party *party)
{
	const struct party_need *best = NULL;

	for (size_t i = 0; i < party->need_count; i++)
		if (interest_of(&party->needs[i]) > (best ? interest_of(best) : 0))
			best = &party->needs[i];
	return best;
}

static const char *api_of(const struct party *party)
{
	return party->thread->site ? party->thread->site->api : party->thread->wait_op;
}

void text_add_call(struct text *text, const struct party *party)
{
	const struct call_site *site = party->thread->site;

	text_add(text, api_of(party) ? api_of(party) : "libfabric");
	if (site && *site->place) {
		text_add(text, " at ");
		text_add(text, site->source ? site->source : site->place);
	}
}

/* MPI keeps its own tag in the low bits. */
static void add_tag(struct text *text, const struct party *party, uint64_t tag)
{
	text_add(text, "tag ");
	text_add_decimal(text, party_is_in(party, "MPI_") ? tag & MPI_TAG_MASK : tag);
	text_add(text, " (");
	text_add(text, as_hex(tag).text);
	text_add(text, ")");
}

static void add_need(struct text *text, const struct party *party, const struct party_need *need)
{
	text_add(text, " for ");
	text_add_remote(text, need->remote, need_is_receive(need) ? "any peer" : "its peer");
	if (!need->pending) {
		text_add(text, ", retrying ");
		text_add(text, party->thread->retried_op);
		text_add(text, " after -FI_EAGAIN");
	} else if (need_is_dropped(need)) {
		text_add(text, ", on an ");
		text_add(text, need->pending->op);
		text_add(text, " that a rule dropped");
	} else if (!party_is_in(party, "MPI_")) {
		text_add(text, ", on an ");
		text_add(text, need->pending->op);
	}
}

static void add_counter(struct text *text, const struct party *party)
{
	const struct thread_chunk *thread = &party->thread->state;

	text_add(text, ", on a counter that it ");
	text_add(text, thread->flags & THREAD_HAS_COUNT ? "last saw at " : "has not read");
	if (thread->flags & THREAD_HAS_COUNT)
		text_add_decimal(text, thread->count);
	if (thread->flags & THREAD_HAS_THRESHOLD) {
		text_add(text, ", with the threshold ");
		text_add_decimal(text, thread->threshold);
	}
}

void text_add_wait(struct text *text, const struct waits *waits, const struct party *party)
{
	const struct party_need *need = party_main_need(party);

	text_add(text, process_label(party->process).text);
	text_add(text, waits->is_past ? " waited " : " has waited ");
	if (party->age_ns >= PATIENCE_NS) {
		text_add(text, as_duration(party->age_ns).text);
		text_add(text, " ");
	}
	text_add(text, "in ");
	text_add_call(text, party);
	if (need)
		add_need(text, party, need);
	if (party_waits_on_counter(party) && (!need || !party_is_in(party, "MPI_")))
		add_counter(text, party);
	if (party->stray.sender) {
		text_add(text, ": it wants ");
		add_tag(text, party, party->stray.wanted);
		text_add(text, ", but ");
		text_add(text, process_label(party->stray.sender->process).text);
		text_add(text, " sent ");
		add_tag(text, party, party->stray.tag);
	}
}

void text_add_absence(struct text *text, const struct waits *waits, const struct party *party)
{
	const bool may_be_dead =
		party->stance == STANCE_SILENT && party->process->state == PROCESS_DIED;

	text_add(text, process_label(party->process).text);
	text_add(text, party->stance == STANCE_DIED	? " died"
		       : party->stance == STANCE_EXITED ? " exited"
		       : party->is_stopped		? " is stopped"
		       : waits->is_past			? " did not poll"
							: " does not poll");
	text_add(text, may_be_dead ? " (it was busy, stopped or already dead)" : "");
	text_add(text, ", and last called libfabric ");
	text_add(text, as_duration(party->age_ns).text);
	text_add(text, waits->is_past ? " before the end" : " ago");
}

struct wait_listing {
	struct page *page;
	const struct waits *waits;
	const char *summary;
	const struct process **rest;
	size_t lines;
};

static void list_waiters(struct wait_listing *listing, bool culprits, const char *what_the_rest_do)
{
	const struct waits *waits = listing->waits;
	char buffer[1024];
	struct text text = TEXT_IN(buffer);
	size_t rest = 0;

	for (const struct party *party = waits->parties; party < waits->parties + waits->count;
	     party++) {
		if (party->stance != STANCE_WAITING || party->is_culprit != culprits)
			continue;
		if (listing->lines >= MAX_LINES && !listing->page->options.all) {
			listing->rest[rest++] = party->process;
			continue;
		}
		text.length = 0;
		text_add_wait(&text, waits, party);
		if (strstr(listing->summary, text_string(&text)))
			continue;
		page_paragraph(listing->page, "  ", "%s", buffer);
		listing->lines++;
	}
	text.length = 0;
	text_add_processes(&text, listing->rest, rest);
	if (rest)
		page_paragraph(listing->page, "  ", "%s: %s", what_the_rest_do, text_string(&text));
}

void waits_print(struct page *page, const struct waits *waits, const char *summary)
{
	struct wait_listing listing = {
		.page = page,
		.waits = waits,
		.summary = summary,
		.rest = (const struct process **)page_allocate(page, waits->count, sizeof(void *)),
	};

	if (!listing.rest)
		return;
	list_waiters(&listing, true, "also at fault");
	list_waiters(&listing, false, "also waiting");
	heap_free((void *)listing.rest);
}

static void emit_number_if(struct emitter *out, const char *key, bool is_known, uint64_t value)
{
	if (is_known)
		out->number(out, key, value);
	else
		out->null(out, key);
}

/* @listed_by has, for each party, the last waiter that has listed it. */
static void emit_awaited(struct emitter *out, const struct waits *waits, const struct party *party,
			 const struct party **listed_by)
{
	out->open(out, "for", CONTAINER_LIST);
	for (size_t i = party->need_count; i--;) {
		const struct party *peer = party->needs[i].peer;

		if (party->needs[i].is_standing || !peer || peer->process->rank < 0 ||
		    listed_by[peer - waits->parties] == party)
			continue;
		listed_by[peer - waits->parties] = party;
		out->number(out, NULL, (uint64_t)peer->process->rank);
	}
	out->close(out, CONTAINER_LIST);
}

static void emit_wait(struct emitter *out, const struct waits *waits, const struct party *party,
		      const struct party **listed_by)
{
	const struct process_thread *thread = party->thread;
	const uint32_t flags = party_waits_on_counter(party) ? thread->state.flags : 0;

	out->open(out, NULL, CONTAINER_MAP);
	emit_number_if(out, "rank", party->process->rank >= 0, (uint64_t)party->process->rank);
	out->number(out, "pid", (uint32_t)party->process->pid);
	emit_string_or_null(out, "api", api_of(party));
	emit_string_or_null(out, "source", thread->site ? thread->site->source : NULL);
	emit_awaited(out, waits, party, listed_by);
	out->number(out, "age_ns", party->age_ns);
	emit_number_if(out, "count", flags & THREAD_HAS_COUNT, thread->state.count);
	emit_number_if(out, "threshold", flags & THREAD_HAS_THRESHOLD, thread->state.threshold);
	out->close(out, CONTAINER_MAP);
}

bool waits_emit(struct emitter *out, const struct waits *waits)
{
	const struct party **listed_by =
		(const struct party **)heap_allocate(waits->count + 1, sizeof(void *));

	if (!listed_by)
		return false;
	out->open(out, "waits", CONTAINER_LIST);
	for (size_t i = 0; i < waits->count; i++)
		if (waits->parties[i].stance == STANCE_WAITING)
			emit_wait(out, waits, &waits->parties[i], listed_by);
	out->close(out, CONTAINER_LIST);
	heap_free((void *)listed_by);
	return true;
}
