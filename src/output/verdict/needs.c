#include "output/verdict/needs.h"

#include <rdma/fi_errno.h>
#include <sys/param.h>

#include "base/heap.h"
#include "output/verdict/stance.h"
#include "results/reader/array.h"

/* Matching each send with each receive takes quadratic time beyond this many of both. */
#define MAX_MATCHED_POSTS 256

struct need_search {
	struct waits *waits;
	const struct job *job;
	const struct party_need **by_peer; /* and then by waiter */
	struct party **queue;
};

static struct party *party_of(const struct need_search *search, const struct remote *remote)
{
	return remote->process ? &search->waits->parties[remote->process - search->job->processes]
			       : NULL;
}

/* Else its MPI may be busy in shared memory, however long it seems to wait. */
static bool uses_fabric_on_its_host(const struct process *process)
{
	for (size_t i = 0; i < process->sending_count; i++) {
		const struct process *peer = process->sendings[i].remote.process;

		if (peer && peer != process && peer->host == process->host)
			return true;
	}
	return false;
}

/* Such a call waits for its own posts, which are the newest, and whose receives share a tag. */
static bool posts_for_itself(const struct party *party)
{
	return party_is_in(party, "MPI_") && !party_is_in(party, "MPI_Wait") &&
	       !party_is_in(party, "MPI_Test") && !party_is_in(party, "MPI_Sendrecv");
}

static void mark_standing(struct party *party)
{
	const bool needs_a_post =
		(party_is_in(party, "MPI_Wait") || party_is_in_collective(party)) &&
		uses_fabric_on_its_host(party->process);
	const bool has_own_posts = posts_for_itself(party);
	const struct party_need *newest = NULL;
	uint64_t latest_ns = party->progressed_ns;

	for (struct party_need *need = party->needs;
	     need < ARRAY_END(party->needs, party->need_count); need++) {
		const struct process_pending *pending = need->pending;

		if (pending && pending_is_idle(pending)) {
			need->is_standing = true;
			continue;
		}
		if (!newest && pending && needs_a_post)
			latest_ns = pending->posted_ns;
		newest = newest ? newest : need;
		need->is_standing = need_is_receive(need) &&
				    (less_or_zero(latest_ns, pending->posted_ns) >= PATIENCE_NS ||
				     party_is_finalizing(party) || !newest->pending ||
				     (has_own_posts && pending->tag != newest->pending->tag));
	}
}

static void add_need(const struct need_search *search, struct party *party,
		     const struct remote *remote, const struct process_pending *pending)
{
	party->needs[party->need_count++] = (struct party_need){ .waiter = party,
								 .peer = party_of(search, remote),
								 .remote = remote,
								 .pending = pending };
	search->by_peer[search->waits->need_count++] = &party->needs[party->need_count - 1];
}

static void list_needs(const struct need_search *search, struct party *party)
{
	const struct process *process = party->process;
	const struct process_thread *thread = party->thread;

	party->needs = ARRAY_END(search->waits->needs, search->waits->need_count);
	if (thread && thread->state.retried.first_ns && thread->retried_op &&
	    less_or_zero(thread->state.called_ns, thread->state.retried.latest_ns) < PATIENCE_NS)
		add_need(search, party, &thread->retried_peer, NULL);
	for (size_t i = process->pending_count; i--;)
		add_need(search, party, &process->pending[i].peer, &process->pending[i]);
	mark_standing(party);
}

static int compare_needs(const void *left, const void *right)
{
	const struct party_need *a = *(const struct party_need *const *)left;
	const struct party_need *b = *(const struct party_need *const *)right;

	return a->peer != b->peer ? COMPARE((uintptr_t)a->peer, (uintptr_t)b->peer)
				  : COMPARE((uintptr_t)a->waiter, (uintptr_t)b->waiter);
}

/* Where the needs of @waiter for @peer begin; without @waiter, all those for @peer. */
static const struct party_need **first_need(const struct need_search *search, struct party *peer,
					    struct party *waiter)
{
	const struct party_need *key = &(struct party_need){ .peer = peer, .waiter = waiter };
	size_t low = 0, high = search->waits->need_count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (compare_needs((const void *)&search->by_peer[middle], (const void *)&key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return &search->by_peer[low];
}

struct sent_message {
	struct party *sender;
	struct party *receiver;
	bool has_tag;
	uint64_t tag;
};

/* A receive whose tag differs from the message's only within @tolerated bits, or NULL. */
static const struct party_need *find_receive(const struct need_search *search,
					     const struct sent_message *message, uint64_t tolerated)
{
	struct party *const sources[] = { message->sender, NULL };

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		for (const struct party_need **at =
			     first_need(search, sources[i], message->receiver);
		     *at && (*at)->peer == sources[i] && (*at)->waiter == message->receiver; at++) {
			const struct process_pending *pending = (*at)->pending;

			if ((sources[i] ? need_is_receive(*at) : need_is_from_any(*at)) &&
			    !(tolerated && (*at)->is_standing) &&
			    message->has_tag == !!(pending->flags & PENDING_HAS_TAG) &&
			    !((pending->tag ^ message->tag) & ~pending->ignore & ~tolerated))
				return *at;
		}
	}
	return NULL;
}

/* A long transfer looks like a wait at both ends. */
static void note_transfer(const struct need_search *search, const struct party_need *need)
{
	const struct process_pending *pending = need->pending;
	struct sent_message message = { .sender = need->waiter, .receiver = need->peer };

	if (!pending || need_is_receive(need) || need_is_dropped(need) || !need->peer ||
	    !party_polls_in_vain(need->peer))
		return;
	message.has_tag = pending->flags & PENDING_HAS_TAG;
	message.tag = message.has_tag ? pending->tag : 0;
	if (!strstr(pending->op, "send"))
		need->waiter->outlook = OUTLOOK_MOVES;
	else if (need - need->waiter->needs >= MAX_MATCHED_POSTS &&
		 need->peer->need_count > MAX_MATCHED_POSTS)
		need->waiter->outlook = MAX(need->waiter->outlook, OUTLOOK_OPEN);
	else if (find_receive(search, &message, 0))
		need->waiter->outlook = need->peer->outlook = OUTLOOK_MOVES;
}

static bool was_last_taken(const struct inbox *inbox, uint64_t tag)
{
	for (size_t i = 0; i < MIN(inbox->last_tag_count, ARRAY_SIZE(inbox->last_tags)); i++)
		if (inbox->last_tags[i] == tag)
			return true;
	return false;
}

/* Whether the latest message of @sending is a part of the collective in which @sender waits. */
static bool is_of_present_collective(const struct party *sender,
				     const struct process_sending *sending)
{
	const uint64_t sent = sending->messages[MESSAGE_TAGGED];

	return sent && sender->need_count && sender->needs->pending &&
	       party_is_in_collective(sender) &&
	       sender->needs->pending->tag == sending->tags[(sent - 1) % KEPT_TAGS];
}

/* Those of a collective that it has not come to yet are left out, and so are those that failed. */
static void count_untaken(const struct need_search *search)
{
	const struct waits *waits = search->waits;

	for (struct party *party = waits->parties; party < waits->parties + waits->count; party++) {
		const struct process *process = party->process;
		uint64_t taken = process->inbox.taken[MESSAGE_TAGGED];

		for (size_t i = 0; i < process->error_count; i++)
			if (process->errors[i].first.error == FI_ETRUNC)
				taken += process->errors[i].first.count;
		if (!(process->inbox.untracked & BIT(MESSAGE_TAGGED)))
			party->untaken = less_or_zero(process->inbox.sent[MESSAGE_TAGGED], taken);
	}
	for (const struct party *party = waits->parties; party < waits->parties + waits->count;
	     party++) {
		for (size_t i = 0; i < party->process->sending_count; i++) {
			const struct process_sending *sending = &party->process->sendings[i];
			struct party *receiver = party_of(search, &sending->remote);

			if (receiver && is_of_present_collective(party, sending))
				receiver->untaken = less_or_zero(receiver->untaken, 1);
		}
	}
}

/* Goes back through the latest messages of @sending, for as long as they may be untaken. */
static void note_untaken(const struct need_search *search, struct party *sender,
			 const struct process_sending *sending)
{
	struct party *receiver = party_of(search, &sending->remote);
	const uint64_t all = sending->messages[MESSAGE_TAGGED];
	const uint64_t skipped = is_of_present_collective(sender, sending), sent = all - skipped;
	const struct inbox *inbox;

	if (!receiver || receiver->stance != STANCE_WAITING || party_is_in_collective(receiver))
		return;
	inbox = &receiver->process->inbox;
	for (uint64_t back = 1; back <= MIN(MIN(sent, receiver->untaken), KEPT_TAGS - skipped);
	     back++) {
		const struct sent_message message = { sender, receiver, true,
						      sending->tags[(sent - back) % KEPT_TAGS] };
		const struct party_need *receive;

		if (all != inbox->sent[MESSAGE_TAGGED] && was_last_taken(inbox, message.tag))
			return;
		if (find_receive(search, &message, 0)) {
			/* It may be on its way, or lost. */
			receiver->outlook = MAX(receiver->outlook, OUTLOOK_OPEN);
			return;
		}
		receive = find_receive(search, &message,
				       party_is_in(receiver, "MPI_") ? MPI_TAG_MASK : UINT64_MAX);
		if (receive && !receiver->stray.sender)
			receiver->stray = (struct stray_message){ sender, message.tag,
								  receive->pending->tag };
	}
}

/* A server may get work from elsewhere, and an MPI may take a message from shared memory. */
static bool has_no_other_source(const struct party *party)
{
	return party_is_finalizing(party) ||
	       (party_is_in(party, "MPI_") && uses_fabric_on_its_host(party->process));
}

static enum outlook own_outlook(struct party *party)
{
	bool has_peer = false, has_stranger = false, takes_any = false;

	if (party->stance == STANCE_UNSEEN || party->stance == STANCE_POLLING)
		return OUTLOOK_OPEN;
	if (party->stance != STANCE_WAITING)
		return party->stance == STANCE_ACTIVE ? OUTLOOK_MOVES : OUTLOOK_STUCK;
	for (const struct party_need *need = party->needs;
	     need < ARRAY_END(party->needs, party->need_count); need++) {
		if (need->is_standing)
			continue;
		takes_any |= need_is_from_any(need);
		has_peer |= need->peer != NULL;
		has_stranger |= !need->peer && !need_is_from_any(need);
	}
	party->waits_for_all =
		!has_peer && !has_stranger && (takes_any || party_is_finalizing(party));
	/* A rule's delay ends by itself. */
	if (has_stranger || party_may_compute(party) || fired_rule(party->process, "delay"))
		return OUTLOOK_OPEN;
	if (party->waits_for_all)
		return has_no_other_source(party) ? OUTLOOK_STUCK : OUTLOOK_OPEN;
	return has_peer ? OUTLOOK_STUCK : OUTLOOK_OPEN;
}

/* Gives @outlook to all who wait for one that has it. @is_offered if a stranger has it. */
static void spread(const struct need_search *search, enum outlook outlook, bool is_offered)
{
	const struct waits *waits = search->waits;
	size_t count = 0;

	for (size_t i = 0; i < waits->count; i++)
		is_offered |= waits->parties[i].outlook == outlook;
	for (struct party *party = waits->parties; party < waits->parties + waits->count; party++) {
		if (is_offered && party->waits_for_all && !party_is_finalizing(party))
			party->outlook = MAX(party->outlook, outlook);
		if (party->outlook == outlook)
			search->queue[count++] = party;
	}
	while (count) {
		struct party *peer = search->queue[--count];

		for (const struct party_need **at = first_need(search, peer, NULL);
		     *at && (*at)->peer == peer; at++) {
			if ((*at)->waiter->outlook >= outlook || need_is_dropped(*at) ||
			    ((*at)->is_standing && posts_for_itself((*at)->waiter)))
				continue;
			(*at)->waiter->outlook = outlook;
			search->queue[count++] = (*at)->waiter;
		}
	}
}

static void find_outlooks(const struct need_search *search)
{
	struct waits *waits = search->waits;
	bool has_absentee = waits->missing_ranks;

	for (size_t i = 0; i < waits->count; i++) {
		waits->parties[i].outlook = own_outlook(&waits->parties[i]);
		has_absentee |= waits->parties[i].stance != STANCE_WAITING ||
				!waits->parties[i].process->job_size;
	}
	count_untaken(search);
	for (size_t i = 0; i < waits->need_count; i++)
		note_transfer(search, &waits->needs[i]);
	for (struct party *party = waits->parties; party < waits->parties + waits->count; party++)
		for (size_t i = 0; i < party->process->sending_count; i++)
			note_untaken(search, party, &party->process->sendings[i]);
	spread(search, OUTLOOK_MOVES, false);
	spread(search, OUTLOOK_OPEN, has_absentee);
}

bool party_needs_find(struct waits *waits, const struct job *job)
{
	struct need_search search = { .waits = waits, .job = job };
	size_t room = 1; /* for the NULL that ends by_peer */
	bool has_memory;

	for (size_t i = 0; i < waits->count; i++)
		room += job->processes[i].pending_count + 1;
	waits->needs = heap_allocate(room, sizeof(*waits->needs));
	search.by_peer = (const struct party_need **)heap_allocate(room, sizeof(void *));
	search.queue = (struct party **)heap_allocate(room, sizeof(void *));
	has_memory = waits->needs && search.by_peer && search.queue;
	if (has_memory) {
		for (size_t i = 0; i < waits->count; i++)
			if (party_polls_in_vain(&waits->parties[i]))
				list_needs(&search, &waits->parties[i]);
		array_sort((void *)search.by_peer, waits->need_count, sizeof(void *),
			   compare_needs);
		find_outlooks(&search);
	}
	heap_free((void *)search.by_peer);
	heap_free((void *)search.queue);
	return has_memory;
}
