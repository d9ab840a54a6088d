#include "cli/diff/steps.h"

#include <stdio.h>

#include "output/text/units.h"
#include "output/totals.h"
#include "output/traffic_totals.h"

#define MAX_BINS 512

/* Receives are left out: their size is the buffer's, and a probe is repeated as a poll is. */
static bool is_compared(const struct op_info *op)
{
	return op && (op_is_outgoing(op) || op->family == FAMILY_mr || op->family == FAMILY_av);
}

static const struct op_info *op_of(const struct tally_row *row)
{
	return row->subjects[SIDE_A] ?: row->subjects[SIDE_B];
}

static bool is_counted(const struct process *process)
{
	return process->op_count || process_has_action(process, "count");
}

static bool takes_part(const struct comparison *comparison, const struct process_pair *pair)
{
	if (!pair_is_whole(pair))
		return !comparison->is_excerpt;
	return is_counted(pair->processes[SIDE_A]) && is_counted(pair->processes[SIDE_B]);
}

/* @part gets copies of the processes that both runs counted. */
static bool total_part(const struct comparison *comparison, enum side side, struct job *part,
		       struct op_totals *totals)
{
	part->processes = heap_allocate(comparison->pair_count, sizeof(*part->processes));
	if (!part->processes)
		return false;
	for (size_t i = 0; i < comparison->pair_count; i++) {
		const struct process_pair *pair = &comparison->pairs[i];

		if (pair->processes[side] && takes_part(comparison, pair))
			part->processes[part->process_count++] = *pair->processes[side];
	}
	return total_ops(part, totals);
}

static bool add_ops(struct comparison *comparison, enum side side, const struct op_totals *totals,
		    uint64_t sizes[SIZE_BUCKETS][SIDE_COUNT])
{
	const enum side other = other_side(side);

	for (const struct op_total *total = totals->items;
	     total < ARRAY_END(totals->items, totals->count); total++) {
		const struct op_info *op = total->op->info;
		struct tally_row *row;

		if (!is_compared(op) || !total->outcomes.ok)
			continue;
		row = tally_add(&comparison->ops, op->name, side, op, total->outcomes.ok);
		if (!row)
			return false;
		row->amounts[side] += total->outcomes.bytes;
		row->is_unseen[other] = !job_would_count(comparison->runs[other].job, op);
		if (row->is_unseen[other] || !op_is_outgoing(op))
			continue;
		comparison->runs[side].messages += total->outcomes.ok;
		comparison->runs[side].bytes += total->outcomes.bytes;
		for (size_t i = 0; i < SIZE_BUCKETS; i++)
			sizes[i][side] += total->sizes[i];
	}
	return true;
}

static bool add_sizes(struct comparison *comparison, uint64_t sizes[SIZE_BUCKETS][SIDE_COUNT])
{
	for (uint32_t i = 0; i < SIZE_BUCKETS; i++) {
		const bool is_range = i > 1 && i + 1 < SIZE_BUCKETS;
		char name[2 * sizeof(struct label) + 4];
		struct tally_row *row;

		if (!sizes[i][SIDE_A] && !sizes[i][SIDE_B])
			continue;
		snprintf(name, sizeof(name), "%s%s%s", as_bytes(bucket_floor(i)).text,
			 is_range ? " to " : "",
			 is_range ? as_bytes(2 * bucket_floor(i)).text : "");
		row = tally_add(&comparison->sizes, name, SIDE_A, NULL, sizes[i][SIDE_A]);
		if (!row)
			return false;
		row->counts[SIDE_B] = sizes[i][SIDE_B];
		row->amounts[SIDE_A] = row->amounts[SIDE_B] = bucket_floor(i);
	}
	return true;
}

static bool tally_traffic(struct comparison *comparison)
{
	uint64_t sizes[SIZE_BUCKETS][SIDE_COUNT] = { { 0 } };
	bool is_whole = true;

	for_each_side(side) {
		struct op_totals totals = { 0 };
		struct job part = { 0 };

		is_whole = is_whole && total_part(comparison, side, &part, &totals) &&
			   add_ops(comparison, side, &totals, sizes);
		heap_free(totals.items);
		heap_free(part.processes);
	}
	return is_whole && add_sizes(comparison, sizes);
}

/* Returns whether each op and process was counted in both runs or in neither. */
static bool note_unseen(struct comparison *comparison, enum side side)
{
	const struct job *job = comparison->runs[side].job;
	char buffer[256];
	struct text what = TEXT_IN(buffer);
	size_t uncounted = 0;

	for (size_t i = 0; i < comparison->ops.count; i++) {
		const struct tally_row *row = &comparison->ops.rows[i];

		if (row->is_unseen[side] && op_is_outgoing(op_of(row))) {
			text_add(&what, what.length ? ", " : "");
			text_add(&what, row->name);
		}
	}
	for (size_t i = 0; i < job->process_count; i++)
		uncounted += !is_counted(&job->processes[i]);
	if (uncounted)
		what.length = 0;
	if (uncounted)
		text_add(&what,
			 uncounted < job->process_count ? "all its processes" : "its traffic");
	else if (!what.length && !comparison->ops.count && !job_would_count(job, NULL))
		text_add(&what, "its traffic");
	if (what.length)
		warn(&comparison->notes, "%s did not count %s; the rule `* * * * count` would",
		     side_name(side), text_string(&what));
	return !what.length;
}

static void compare_volumes(struct comparison *comparison)
{
	const struct diff_run *runs = comparison->runs;
	const uint64_t messages[] = { runs[SIDE_A].messages, runs[SIDE_B].messages };
	const uint64_t bytes[] = { runs[SIDE_A].bytes, runs[SIDE_B].bytes };
	const bool has_other_bytes = are_apart(bytes, TRAFFIC_SHARE, 1);
	const enum side side = larger_side(has_other_bytes ? bytes : messages);
	const enum side other = other_side(side);

	if (has_other_bytes || are_apart(messages, TRAFFIC_SHARE, 1))
		add_change(comparison, (struct change){ .topic = TOPIC_TRAFFIC, .side = side },
			   "%s sends more%s: %s in %s message%s, against %s in %s in %s",
			   side_name(side), has_other_bytes ? "" : " often",
			   as_bytes(bytes[side]).text, as_count(messages[side]).text,
			   plural(messages[side], "s"), as_bytes(bytes[other]).text,
			   as_count(messages[other]).text, side_name(other));
}

/* Returns whether any process sent another number of bytes. */
static bool compare_senders(struct comparison *comparison, enum side side, bool may_stand_out)
{
	const struct process **senders = (const struct process **)comparison_allocate(
		comparison, comparison->pair_count, sizeof(void *));
	struct change change = { .topic = TOPIC_TRAFFIC, .side = side, .processes = senders };
	uint64_t sums[SIDE_COUNT] = { 0 };
	bool any_differs = false;

	for (size_t i = 0; senders && i < comparison->pair_count; i++) {
		const struct process_pair *pair = &comparison->pairs[i];
		uint64_t bytes[SIDE_COUNT];

		if (!pair_is_whole(pair))
			continue;
		for_each_side(each)
			bytes[each] = bytes_sent(&comparison->runs[each], pair->processes[each]);
		any_differs |= gap_of(bytes) != 0;
		if (larger_side(bytes) != side || !are_apart(bytes, PROCESS_TRAFFIC_SHARE, 1))
			continue;
		senders[change.process_count++] = pair->processes[side];
		for_each_side(each)
			sums[each] += bytes[each];
	}
	/* If most send more, the job's sum has said it. */
	if (change.process_count &&
	    (may_stand_out || 2 * change.process_count <= comparison->pair_count))
		add_change(comparison, change, "%s send%s more in %s: %s, against %s in %s",
			   name_processes(senders, change.process_count).text,
			   change.process_count == 1 ? "s" : "", side_name(side),
			   as_bytes(sums[side]).text, as_bytes(sums[other_side(side)]).text,
			   side_name(other_side(side)));
	heap_free((void *)senders);
	return any_differs;
}

/* Whether the matrices are of the same ranks, and of about as many messages. */
static bool are_comparable(const struct traffic_totals totals[SIDE_COUNT],
			   uint64_t sums[SIDE_COUNT])
{
	const struct traffic_totals *a = &totals[SIDE_A], *b = &totals[SIDE_B];

	for_each_side(side)
		for (uint32_t i = 0; i < totals[side].bins * totals[side].bins; i++)
			sums[side] += totals[side].cells[i].calls;
	return a->bins && a->bins == b->bins && a->first_rank == b->first_rank &&
	       a->last_rank == b->last_rank && !are_apart(sums, TRAFFIC_SHARE, 1);
}

/* Returns whether any message went to another rank. */
static bool compare_peers(struct comparison *comparison, bool may_stand_out)
{
	struct traffic_totals totals[SIDE_COUNT];
	uint64_t sums[SIDE_COUNT] = { 0 }, moved = 0;

	for_each_side(side)
		comparison->out_of_memory |=
			!total_traffic(comparison->runs[side].job, MAX_BINS, &totals[side]);
	if (are_comparable(totals, sums))
		for (uint32_t i = 0; i < totals->bins * totals->bins; i++)
			moved += less_or_zero(totals[SIDE_B].cells[i].calls,
					      totals[SIDE_A].cells[i].calls);
	if (may_stand_out && share_of(moved, sums[SIDE_B]) >= PEER_SHARE)
		add_change(comparison, (struct change){ .topic = TOPIC_TRAFFIC, .side = SIDE_B },
			   "%s of the messages of B go between other ranks than in A",
			   as_share(share_of(moved, sums[SIDE_B])).text);
	for_each_side(side)
		heap_free(totals[side].cells);
	return moved;
}

static double share_in(const struct comparison *comparison, const struct tally_row *row,
		       enum side side)
{
	return share_of(row->counts[side], comparison->runs[side].messages);
}

/* Of the sizes or the ops: names the one whose share of the messages grew most, if enough moved. */
static void compare_mixes(struct comparison *comparison, const struct diff_tally *tally,
			  enum topic topic)
{
	const struct tally_row *winner = NULL;
	double moved = 0, most = 0;

	for (const struct tally_row *row = tally->rows; row < ARRAY_END(tally->rows, tally->count);
	     row++) {
		const double gain =
			share_in(comparison, row, SIDE_B) - share_in(comparison, row, SIDE_A);

		if (gain <= 0 || !row_is_comparable(row) ||
		    (op_of(row) && !op_is_outgoing(op_of(row))))
			continue;
		moved += gain;
		winner = gain > most ? row : winner;
		most = gain > most ? gain : most;
	}
	if (winner && moved >= MIX_SHARE && comparison->runs[SIDE_A].messages)
		add_change(comparison, (struct change){ .topic = topic, .side = SIDE_B },
			   "%s of the messages of B %s %s, against %s in A",
			   as_share(share_in(comparison, winner, SIDE_B)).text,
			   topic == TOPIC_SIZES ? "have" : "go through", winner->name,
			   as_share(share_in(comparison, winner, SIDE_A)).text);
}

static void compare_control_calls(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->ops.count; i++) {
		const struct tally_row *row = &comparison->ops.rows[i];
		const enum side side = larger_side(row->counts);

		if (!op_is_outgoing(op_of(row)) && row_is_comparable(row) &&
		    are_apart(row->counts, REPEAT_SHARE, REPEAT_LEAST * comparison->pair_count))
			add_change(comparison,
				   (struct change){ .topic = TOPIC_CALLS,
						    .side = side,
						    .weight = gap_of(row->counts) },
				   "%s calls %s %s times, against %s in %s", side_name(side),
				   row->name, as_count(row->counts[side]).text,
				   as_count(smaller_of(row->counts)).text,
				   side_name(other_side(side)));
	}
}

static bool are_equal(const struct diff_tally *tally)
{
	for (const struct tally_row *row = tally->rows; row < ARRAY_END(tally->rows, tally->count);
	     row++)
		if (row_is_comparable(row) && (!op_of(row) || op_is_outgoing(op_of(row))) &&
		    (gap_of(row->counts) || gap_of(row->amounts)))
			return false;
	return true;
}

void compare_traffic(struct comparison *comparison)
{
	const size_t changes_before = comparison->change_count;
	bool is_all_seen = true, has_same_volume, is_equal;

	if (!tally_traffic(comparison)) {
		comparison->out_of_memory = true;
		return;
	}
	if (comparison->is_cut_short)
		return;
	for_each_side(side)
		is_all_seen &= note_unseen(comparison, side);
	if (!is_all_seen && !comparison->sizes.count)
		return;
	compare_volumes(comparison);
	has_same_volume = comparison->change_count == changes_before;
	is_equal = are_equal(&comparison->ops) && are_equal(&comparison->sizes);
	if (is_all_seen && !has_change(comparison, TOPIC_PROCESSES)) {
		for_each_side(side)
			is_equal &= !compare_senders(comparison, side, has_same_volume);
		if (!comparison->is_excerpt)
			is_equal &=
				!compare_peers(comparison, !has_change(comparison, TOPIC_TRAFFIC));
	}
	compare_mixes(comparison, &comparison->sizes, TOPIC_SIZES);
	comparison->traffic = comparison->change_count > changes_before ? TRAFFIC_DIFFERENT
			      : is_equal				? TRAFFIC_SAME
									: TRAFFIC_SIMILAR;
	compare_mixes(comparison, &comparison->ops, TOPIC_CALLS);
	compare_control_calls(comparison);
}
