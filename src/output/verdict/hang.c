#include "output/verdict/hang.h"

#include "base/heap.h"
#include "output/verdict/cycles.h"
#include "output/verdict/needs.h"
#include "output/verdict/stance.h"
#include "output/verdict/wait_text.h"

struct inquest {
	struct job_verdict *verdict;
	struct party *begin, *end;
	struct text summary;
	const struct party *witness; /* the first waiter that bears the verdict out */
};

static bool is_held_up(const struct party *party)
{
	return party->stance == STANCE_WAITING && party->outlook != OUTLOOK_MOVES;
}

/* Its wait is all that it does, and is known to be long. */
static bool can_accuse(const struct party *party)
{
	return is_held_up(party) && !party_may_compute(party) && party->age_ns >= PATIENCE_NS;
}

static void accuse(struct inquest *inquest, const struct party *witness, struct party *culprit)
{
	inquest->witness = inquest->witness ? inquest->witness : witness;
	culprit->is_culprit = true;
}

/* Returns the first culprit, or NULL with the verdict unchanged. */
static const struct party *convict(struct inquest *inquest, enum verdict_kind kind)
{
	struct job_verdict *verdict = inquest->verdict;
	const struct party *first = NULL;

	for (const struct party *party = inquest->begin; party < inquest->end; party++) {
		if (!party->is_culprit)
			continue;
		first = first ? first : party;
		verdict->culprits[verdict->culprit_count++] = party->process;
		verdict->kind = kind;
	}
	return first;
}

static void add_culprits(struct inquest *inquest)
{
	text_add_processes(&inquest->summary, inquest->verdict->culprits,
			   inquest->verdict->culprit_count);
}

static void add_wait(struct inquest *inquest, const char *lead, const struct party *party)
{
	text_add(&inquest->summary, lead);
	text_add_wait(&inquest->summary, &inquest->verdict->waits, party);
}

static bool find_dropped(struct inquest *inquest)
{
	const struct waits *waits = &inquest->verdict->waits;

	for (const struct party_need *need = waits->needs;
	     need < ARRAY_END(waits->needs, waits->need_count); need++)
		if (need_is_dropped(need) && is_held_up(need->waiter))
			accuse(inquest, need->waiter, need->waiter);
	if (!convict(inquest, WHY_FAILURE))
		return false;
	add_wait(inquest, "", inquest->witness);
	return true;
}

static const struct process_rule *down_link_of(const struct process *process)
{
	for (size_t i = 0; i < process->rule_count; i++)
		if (link_is_down(&process->rules[i]))
			return &process->rules[i];
	return NULL;
}

/* What it holds would look like a deadlock, or like a long transfer. */
static bool find_down_link(struct inquest *inquest)
{
	const struct party *waiter = inquest->begin, *first;

	while (waiter < inquest->end &&
	       (waiter->stance != STANCE_WAITING || waiter->age_ns < PATIENCE_NS))
		waiter++;
	for (struct party *party = inquest->begin; waiter < inquest->end && party < inquest->end;
	     party++)
		if (down_link_of(party->process))
			accuse(inquest, waiter, party);
	first = convict(inquest, WHY_FAILURE);
	if (!first)
		return false;
	inquest->verdict->is_injected = true;
	text_add(&inquest->summary, "the link of rule '");
	text_add(&inquest->summary, down_link_of(first->process)->rule->name);
	text_add(&inquest->summary, "' is down, and holds transmits of ");
	add_culprits(inquest);
	add_wait(inquest, "; ", waiter);
	return true;
}

static bool convict_absent(struct inquest *inquest, enum stance stance)
{
	const struct party *first =
		convict(inquest, stance == STANCE_SILENT ? WHY_STALLED : WHY_DIED);

	if (!first)
		return false;
	if (inquest->verdict->culprit_count > 1) {
		add_culprits(inquest);
		text_add(&inquest->summary, " are waited for in vain: ");
	}
	text_add_absence(&inquest->summary, &inquest->verdict->waits, first);
	add_wait(inquest, "; ", inquest->witness);
	return true;
}

/* MPI_Wait may be for any of its receives: this one, or the one that closes a cycle. */
static bool rivals_a_cycle(const struct party_need *need)
{
	return need->waiter->cycle && party_is_in(need->waiter, "MPI_Wait") &&
	       need_is_receive(need) && !need->is_standing && need->peer &&
	       need->peer->stance == STANCE_SILENT && !need->peer->is_stopped;
}

/* Whether or not its waiter computes, it will not answer. */
static bool is_out_of_action(const struct party *party)
{
	return party->stance == STANCE_DIED ||
	       (party->stance == STANCE_SILENT && party->is_stopped);
}

static bool find_absent(struct inquest *inquest, enum stance stance)
{
	const struct waits *waits = &inquest->verdict->waits;

	for (const struct party_need *need = waits->needs;
	     need < ARRAY_END(waits->needs, waits->need_count); need++)
		if (!need->is_standing && need->peer && need->peer->stance == stance &&
		    !rivals_a_cycle(need) &&
		    (can_accuse(need->waiter) ||
		     (is_held_up(need->waiter) && party_only_tests(need->waiter) &&
		      !need->waiter->has_other_thread && is_out_of_action(need->peer))))
			accuse(inquest, need->waiter, need->peer);
	return convict_absent(inquest, stance);
}

static bool find_rival_causes(struct inquest *inquest)
{
	const struct waits *waits = &inquest->verdict->waits;

	for (const struct party_need *need = waits->needs;
	     need < ARRAY_END(waits->needs, waits->need_count); need++) {
		if (!rivals_a_cycle(need))
			continue;
		inquest->verdict->kind = WHY_UNKNOWN;
		text_add(&inquest->summary, "lfi cannot tell which receive of ");
		text_add(&inquest->summary, process_label(need->waiter->process).text);
		text_add(&inquest->summary, " the ");
		text_add_call(&inquest->summary, need->waiter);
		text_add(&inquest->summary, " is for: either it is in a deadlock with ");
		for (size_t i = 0; i < need->waiter->need_count; i++) {
			const struct party_need *other = &need->waiter->needs[i];

			if (!other->is_standing && other->peer &&
			    other->peer->cycle == need->waiter->cycle) {
				text_add(&inquest->summary,
					 process_label(other->peer->process).text);
				break;
			}
		}
		text_add(&inquest->summary, ", or it waits because ");
		text_add_absence(&inquest->summary, waits, need->peer);
		return true;
	}
	return false;
}

/* The one that is silent or gone while all the others wait, or NULL. */
static const struct party *sole_absentee(const struct inquest *inquest)
{
	const struct party *absentee = NULL;

	for (const struct party *party = inquest->begin; party < inquest->end; party++) {
		if (party->stance == STANCE_WAITING)
			continue;
		if (absentee || party->outlook != OUTLOOK_STUCK)
			return NULL;
		absentee = party;
	}
	return absentee;
}

/* For ranks that name no peer: in MPI_Finalize, or in a receive from any source. */
static bool find_absent_rank(struct inquest *inquest, enum stance stance)
{
	const struct party *witness = NULL, *absentee = sole_absentee(inquest);
	const bool cannot_send = stance == STANCE_DIED || (absentee && is_out_of_action(absentee));

	for (const struct party *party = inquest->begin; party < inquest->end; party++) {
		if (party->outlook == OUTLOOK_MOVES || party->stance == STANCE_POLLING)
			return false;
		if (!witness && party->waits_for_all && can_accuse(party) &&
		    (party_is_finalizing(party) || (cannot_send && party_is_in(party, "MPI_"))))
			witness = party;
	}
	for (struct party *party = inquest->begin; witness && party < inquest->end; party++)
		if (party->stance == stance && party->process->rank >= 0)
			accuse(inquest, witness, party);
	return convict_absent(inquest, stance);
}

static bool find_stray_message(struct inquest *inquest)
{
	for (struct party *party = inquest->begin; party < inquest->end; party++) {
		struct party *sender = party->stray.sender;

		if (sender && can_accuse(party) && sender->outlook != OUTLOOK_MOVES &&
		    sender->stance != STANCE_UNSEEN && !party_may_compute(sender) &&
		    !(sender->stance == STANCE_SILENT && party_is_in(party, "MPI_"))) {
			accuse(inquest, party, party);
			accuse(inquest, party, sender);
		}
	}
	if (!convict(inquest, WHY_MISMATCH))
		return false;
	add_wait(inquest, "", inquest->witness);
	return true;
}

static bool convict_unlike_calls(struct inquest *inquest, const struct party *partner)
{
	if (!partner || !convict(inquest, WHY_MISMATCH))
		return false;
	text_add(&inquest->summary, process_label(inquest->witness->process).text);
	text_add(&inquest->summary, " calls ");
	text_add_call(&inquest->summary, inquest->witness);
	text_add(&inquest->summary, " where ");
	text_add(&inquest->summary, process_label(partner->process).text);
	text_add(&inquest->summary, " calls ");
	text_add_call(&inquest->summary, partner);
	return true;
}

static bool find_unlike_collectives(struct inquest *inquest)
{
	const struct waits *waits = &inquest->verdict->waits;
	const struct party *partner = NULL;

	for (const struct party_need *need = waits->needs;
	     need < ARRAY_END(waits->needs, waits->need_count); need++) {
		struct party *waiter = need->waiter, *peer = need->peer;

		if (need->is_standing || !peer || !waiter->cycle || waiter->cycle != peer->cycle ||
		    !can_accuse(waiter) || !party_is_in_collective(waiter) ||
		    !(party_is_in_collective(peer) || party_is_finalizing(peer)) ||
		    strcmp(waiter->thread->site->api, peer->thread->site->api) == 0)
			continue;
		partner = partner ? partner : peer;
		accuse(inquest, waiter, peer);
		if (!party_is_finalizing(peer))
			accuse(inquest, waiter, waiter);
	}
	return convict_unlike_calls(inquest, partner);
}

/* A collective may receive from any source. If all others are in it, it lacks the finalizers. */
static bool find_skipped_collective(struct inquest *inquest)
{
	const struct party *witness = NULL, *partner = NULL;

	for (const struct party *party = inquest->begin; !witness && party < inquest->end; party++)
		if (party->cycle && party->waits_for_all && can_accuse(party) &&
		    party_is_in_collective(party))
			witness = party;
	for (const struct party *party = inquest->begin; witness && party < inquest->end; party++)
		if (!party_is_finalizing(party) && !party_is_in(party, witness->thread->site->api))
			return false;
	for (struct party *party = inquest->begin; witness && party < inquest->end; party++) {
		if (party_is_finalizing(party)) {
			partner = partner ? partner : party;
			accuse(inquest, witness, party);
		}
	}
	return convict_unlike_calls(inquest, partner);
}

static bool find_deadlock(struct inquest *inquest)
{
	const struct party *witness = NULL;
	bool is_one_call = true;

	for (const struct party *party = inquest->begin; !witness && party < inquest->end; party++)
		witness = party->cycle && can_accuse(party) ? party : NULL;
	for (struct party *party = inquest->begin; witness && party < inquest->end; party++) {
		if (party->cycle) {
			accuse(inquest, witness, party);
			is_one_call &= party->thread->site == witness->thread->site;
		}
	}
	if (!witness || !convict(inquest, WHY_DEADLOCK))
		return false;
	add_culprits(inquest);
	text_add(&inquest->summary, inquest->verdict->culprit_count > 1
					    ? " wait for each other"
					    : " waits for what nobody is left to send");
	if (is_one_call && witness->thread->site) {
		text_add(&inquest->summary, ", in ");
		text_add_call(&inquest->summary, witness);
	}
	return true;
}

/* What keeps lfi from judging the wait of @party; NULL if it may well be idle. */
static const char *what_is_missing(const struct party *party, bool any_moves)
{
	if (party->has_other_thread)
		return NULL;
	if (!party->process->is_tracked)
		return any_moves ? NULL : "the rule `* * * * track` would show for whom";
	if (party_waits_on_counter(party) && !any_moves &&
	    (party_awaits_own_posts(party) || (party->thread->state.flags & THREAD_HAS_THRESHOLD)))
		return "lfi cannot follow a post that completes only on a counter";
	for (const struct party_need *need = party->needs;
	     need < ARRAY_END(party->needs, party->need_count); need++) {
		if (need->is_standing || need_is_from_any(need))
			continue;
		if (!need->peer)
			return "that peer has no result file here, or its address fits several";
		if (need->peer->stance == STANCE_UNSEEN)
			return "the rule `* * * * profile` in that peer would show what it does";
		if (party->age_ns < PATIENCE_NS)
			return "it was ended there, after a time that lfi cannot know";
		if (party_only_tests(party))
			return "that call returns at once, so the program may be at work in between";
		if (need->peer->stance == STANCE_POLLING || party_only_tests(need->peer))
			return "that peer polls in vain, but may be at work between its polls";
		if (need->peer->has_other_thread)
			return "another thread of that peer may be computing";
		return "lfi cannot tell what holds that peer up";
	}
	if (!any_moves && party->need_count && party_is_in(party, "MPI_Wait") &&
	    !party->waits_for_all && party->needs[0].peer)
		return "its receives are too old to tell which of them it waits for";
	return NULL;
}

static void add_sole_absentee(struct inquest *inquest)
{
	const struct party *absentee = sole_absentee(inquest);

	if (!absentee)
		return;
	text_add(&inquest->summary, "; all wait but one: ");
	text_add_absence(&inquest->summary, &inquest->verdict->waits, absentee);
}

/* The waiter nearest to the cause is one that waits for no other waiter. */
static bool find_doubt(struct inquest *inquest)
{
	const struct waits *waits = &inquest->verdict->waits;
	const char *missing = NULL;
	bool any_moves = false;

	for (const struct party *party = inquest->begin; party < inquest->end; party++)
		any_moves |= party->outlook == OUTLOOK_MOVES;
	for (const struct party *party = inquest->begin; party < inquest->end; party++) {
		/* The last calls of the others are no news about one that was killed while blocked.
		 */
		const char *lack =
			is_held_up(party)
				? what_is_missing(party, any_moves && party->age_ns >= PATIENCE_NS)
				: NULL;
		const struct party_need *need = party_main_need(party);

		if (lack && (!missing || !need || !need->peer || !is_held_up(need->peer))) {
			missing = lack;
			inquest->witness = party;
		}
	}
	if (!missing)
		return false;
	inquest->verdict->kind = WHY_UNKNOWN;
	add_wait(inquest, "", inquest->witness);
	text_add(&inquest->summary, "; ");
	text_add(&inquest->summary, missing);
	add_sole_absentee(inquest);
	if (waits->missing_ranks) {
		text_add(&inquest->summary, "; ranks without a file here: ");
		text_add(&inquest->summary, as_count(waits->missing_ranks).text);
	}
	return true;
}

static void add_fired_rule(struct inquest *inquest)
{
	for (size_t i = 0; i < ARRAY_SIZE(fault_actions); i++) {
		for (const struct party *party = inquest->begin; party < inquest->end; party++) {
			const struct process_rule *share =
				fired_rule(party->process, fault_actions[i]);

			/* The verdict starts with a kill that has worked. */
			if (!share || share == killer_of(party->process))
				continue;
			inquest->verdict->is_injected = true;
			text_add(&inquest->summary, "; a `");
			text_add(&inquest->summary, fault_actions[i]);
			text_add(&inquest->summary, "` rule has fired in ");
			text_add(&inquest->summary, process_label(party->process).text);
			return;
		}
	}
}

static void acquit(struct inquest *inquest)
{
	const struct party *longest = inquest->begin;

	for (const struct party *party = inquest->begin; party < inquest->end; party++)
		if (party->stance == STANCE_WAITING &&
		    (longest->stance != STANCE_WAITING || party->age_ns > longest->age_ns))
			longest = party;
	add_wait(inquest, "lfi found no fault; ", longest);
	text_add(&inquest->summary, longest->outlook == OUTLOOK_MOVES ? ", and work is under way"
				    : party_main_need(longest)
					    ? ", as an idle server does"
					    : ", and no post of its own tells for what");
	add_sole_absentee(inquest);
}

bool hang_find(struct job_verdict *verdict, const struct job *job)
{
	struct waits *waits = &verdict->waits;
	struct inquest inquest = { .verdict = verdict,
				   .witness = NULL,
				   .summary = TEXT_IN(verdict->summary) };

	waits->parties = heap_allocate(job->process_count + 1, sizeof(*waits->parties));
	if (!waits->parties)
		return false;
	waits->count = job->process_count;
	if (!stances_find(waits, job))
		return true;
	if (!party_needs_find(waits, job) || !cycles_find(waits))
		return false;
	inquest.begin = waits->parties;
	inquest.end = waits->parties + waits->count;
	/* Whoever is absent might still have ended the other waits, so those come first. */
	verdict->hangs = find_dropped(&inquest) || find_absent(&inquest, STANCE_DIED) ||
			 find_down_link(&inquest) || find_absent(&inquest, STANCE_SILENT) ||
			 find_stray_message(&inquest) || find_absent(&inquest, STANCE_EXITED) ||
			 find_unlike_collectives(&inquest) || find_skipped_collective(&inquest) ||
			 find_rival_causes(&inquest) || find_deadlock(&inquest) ||
			 find_absent_rank(&inquest, STANCE_DIED) ||
			 find_absent_rank(&inquest, STANCE_SILENT) || find_doubt(&inquest);
	if (!verdict->hangs)
		acquit(&inquest);
	else if (!verdict->is_injected)
		add_fired_rule(&inquest);
	text_string(&inquest.summary);
	return true;
}
