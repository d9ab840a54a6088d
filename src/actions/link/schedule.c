#include "actions/link/schedule.h"

#include <sys/param.h>

#include "actions/link/lanes.h"
#include "actions/random.h"
#include "actions/trigger.h"
#include "base/clock.h"
#include "results/writer.h"

/* reorder=yes needs some spread, even on a link without latency. */
#define LEAST_SPREAD_NS (100 * NS_PER_US)
#define PAUSE_DIVISOR 6
/* About a year, which keeps sums of times from overflowing. */
#define LONGEST_NS BIT(55)

static struct link *links;

struct link *link_of(struct live_rule *rule)
{
	const struct link_chunk fixed = { .rule = rule->rule->index };
	struct link *link = rule->link ?: calloc(1, sizeof(*link));

	if (!link || rule->link)
		return link;
	link->chunk = writer_append(CHUNK_LINK, &fixed, sizeof(fixed), NULL, 0);
	if (!link->chunk) {
		free(link);
		return NULL;
	}
	link->rule = rule;
	link->next = links;
	return links = rule->link = link;
}

bool transmit_meets_down_link(const struct transmit *transmit)
{
	for (size_t i = 0; i < transmit->hop_count; i++) {
		if (transmit->hops[i].link->is_down)
			return true;
	}
	return false;
}

bool transmit_is_cut_off(const struct transmit *transmit)
{
	for (size_t i = 0; i < transmit->hop_count; i++) {
		const struct link *link = transmit->hops[i].link;

		if (link->is_down && !(link->rule->rule->conditions & IF_FOR))
			return true;
	}
	return false;
}

static uint64_t draw_latency(struct link *link, uint64_t latency)
{
	const struct rule *rule = link->rule->rule;
	const uint64_t jitter = RELAXED_LOAD(&link->rule->state->tuning.jitter_ns);
	const uint64_t half_spread = MAX(latency, LEAST_SPREAD_NS) / 2;

	if (jitter)
		return random_around(rule, link->draws++, latency, jitter);
	return latency +
	       (rule->reorders ? random_around(rule, link->draws++, half_spread, half_spread) : 0);
}

/*
 * The provider starts only when the link is done, where a real one would work meanwhile. So a short
 * pause before a sender's next transmit, beyond a round trip, is taken for that, and made up for.
 */
static uint64_t start_of(const struct hop *hop, uint64_t now)
{
	const uint64_t free_ns = MIN(hop->link->free_ns, 8 * LONGEST_NS);
	const uint64_t pause_ns = ns_between(free_ns + 2 * hop->asked_ns, now);

	return MAX(free_ns, pause_ns < hop->sending_ns / PAUSE_DIVISOR ? now - pause_ns : now);
}

/* Returns when a transmit that reaches the link at @now comes out of it. */
static uint64_t cross(struct hop *hop, uint64_t bytes, uint64_t now)
{
	struct link *link = hop->link;
	const struct tuning *tuning = &link->rule->state->tuning;
	const uint64_t rate = link->rate, latency = RELAXED_LOAD(&tuning->latency_ns);
	const double sending_ns = rate ? (double)bytes * 8 * NS_PER_S / (double)rate : 0;

	hop->sending_ns = (uint64_t)MIN(sending_ns + 0.5, (double)LONGEST_NS);
	hop->asked_ns = MIN(latency, LONGEST_NS);
	hop->drawn_ns = draw_latency(link, hop->asked_ns);
	now = rate ? start_of(hop, now) : now;
	hop->follows_on = now == link->free_ns;
	link->free_ns = now + hop->sending_ns;
	return link->free_ns + hop->drawn_ns;
}

static void set_due(struct transmit *transmit, uint64_t now)
{
	if (transmit_meets_down_link(transmit)) {
		transmit->was_down = true;
		transmit->due_ns = NEVER;
		return;
	}
	for (size_t i = 0; i < transmit->hop_count; i++)
		now = cross(&transmit->hops[i], transmit->bytes, now);
	transmit->due_ns = now;
}

/* One that a link with a new rate has not sent yet starts again. */
static bool needs_new_time(const struct transmit *transmit, uint64_t now)
{
	bool is_needed = transmit->due_ns == NEVER || transmit_meets_down_link(transmit);

	for (const struct hop *hop = transmit->hops; hop < transmit->hops + transmit->hop_count;
	     hop++)
		is_needed |= hop->link->has_changed && transmit->due_ns > now + hop->drawn_ns;
	return is_needed;
}

bool schedule_follow_links(uint64_t now)
{
	bool has_changed = false, holds_any = false;

	for (struct link *link = links; link; link = link->next) {
		const struct tuning *tuning = &link->rule->state->tuning;
		const bool is_down = RELAXED_LOAD(&tuning->down) && trigger_is_open(link->rule);
		const uint64_t rate = RELAXED_LOAD(&tuning->rate);

		link->has_changed = is_down != link->is_down || rate != link->rate;
		link->free_ns = link->has_changed ? 0 : link->free_ns;
		link->is_down = is_down;
		link->rate = rate;
		has_changed |= link->has_changed;
		holds_any |= is_down && link->chunk->held;
	}
	for (struct transmit *transmit = has_changed ? stages.kept.first : NULL; transmit;
	     transmit = transmit->on[BY_STAGE].next) {
		if (needs_new_time(transmit, now))
			set_due(transmit, now);
	}
	return holds_any;
}

void schedule_add(struct transmit *transmit, uint64_t now)
{
	transmit->kept_ns = now;
	set_due(transmit, now);
	for (size_t i = 0; i < transmit->hop_count; i++) {
		transmit->hops[i].link->chunk->held++;
		transmit->hops[i].link->chunk->held_bytes += transmit->bytes;
	}
}

uint64_t schedule_way_back(const struct transmit *transmit)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < transmit->hop_count; i++)
		ns += transmit->hops[i].asked_ns;
	return ns;
}

static void note_posted(const struct transmit *transmit, const struct hop *hop, uint64_t now)
{
	const uint64_t late_ns = ns_between(transmit->due_ns, now);
	struct link_chunk *chunk = hop->link->chunk;
	const uint64_t since_last_ns = now - hop->link->last_posted_ns;

	hop->link->last_posted_ns = now;
	chunk->posted++;
	chunk->posted_bytes += transmit->bytes;
	if (transmit->was_down) {
		chunk->waited_for_up++;
		chunk->down_max_ns = MAX(chunk->down_max_ns, now - transmit->kept_ns);
	}
	if (transmit->was_down || transmit->due_ns <= transmit->lane->stalled_ns)
		return;
	chunk->timed++;
	chunk->asked_ns += hop->asked_ns;
	chunk->achieved_ns += hop->drawn_ns + late_ns;
	chunk->max_ns = MAX(chunk->max_ns, hop->drawn_ns + late_ns);
	if (!hop->sending_ns || !hop->follows_on)
		return;
	chunk->rated_bytes += transmit->bytes;
	chunk->rated_asked_ns += hop->sending_ns;
	chunk->rated_achieved_ns += since_last_ns;
}

/* The time that the link would have needed to send it. */
static void give_back(const struct hop *hop, uint64_t left_ns)
{
	const uint64_t unused_ns = MIN(hop->sending_ns, ns_between(hop->drawn_ns, left_ns));

	hop->link->free_ns = ns_between(unused_ns, hop->link->free_ns);
}

void schedule_remove(const struct transmit *transmit, enum fate fate, uint64_t now)
{
	for (size_t i = 0; i < transmit->hop_count; i++) {
		struct link_chunk *chunk = transmit->hops[i].link->chunk;

		chunk->held--;
		chunk->held_bytes -= transmit->bytes;
		chunk->cancelled += fate == FATE_CANCELLED;
		chunk->discarded += fate == FATE_DISCARDED;
		if (fate == FATE_POSTED)
			note_posted(transmit, &transmit->hops[i], now);
		else if (transmit->due_ns != NEVER)
			give_back(&transmit->hops[i], ns_between(now, transmit->due_ns));
	}
}

void schedule_note_lost(const struct transmit *transmit)
{
	for (size_t i = 0; i < transmit->hop_count; i++) {
		transmit->hops[i].link->chunk->posted--;
		transmit->hops[i].link->chunk->discarded++;
	}
}

/* Their chunks are in the parent's file. */
void schedule_leave_parent(void)
{
	for (struct link *next; links; links = next) {
		next = links->next;
		links->rule->link = NULL;
		free(links);
	}
}
