/* Figures of both runs, side by side, under names that mean the same in each. */
#ifndef LFI_CLI_DIFF_TALLY_H
#define LFI_CLI_DIFF_TALLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum side {
	SIDE_A,
	SIDE_B,
	SIDE_COUNT
};

#define for_each_side(name) for (enum side name = SIDE_A; (name) < SIDE_COUNT; (name)++)

struct tally_row {
	char *name;
	uint64_t counts[SIDE_COUNT];
	uint64_t amounts[SIDE_COUNT];	  /* the bytes of an op, or the sites of a finding */
	const void *subjects[SIDE_COUNT]; /* the first that was added; NULL for none */
	bool is_unseen[SIDE_COUNT];	  /* that run's rules may not show it, so 0 says nothing */
};

struct diff_tally {
	struct tally_row *rows;
	size_t count;
};

/* Finds or adds a row, which lasts until the next is added. NULL if memory ran out. */
struct tally_row *tally_add(struct diff_tally *tally, const char *name, enum side side,
			    const void *subject, uint64_t count);
void tally_free(struct diff_tally *tally);

static inline enum side other_side(enum side side)
{
	return side == SIDE_A ? SIDE_B : SIDE_A;
}

static inline const char *side_name(enum side side)
{
	return side == SIDE_A ? "A" : "B";
}

static inline enum side larger_side(const uint64_t values[SIDE_COUNT])
{
	return values[SIDE_A] > values[SIDE_B] ? SIDE_A : SIDE_B;
}

static inline uint64_t smaller_of(const uint64_t values[SIDE_COUNT])
{
	return values[other_side(larger_side(values))];
}

static inline uint64_t gap_of(const uint64_t values[SIDE_COUNT])
{
	return values[larger_side(values)] - smaller_of(values);
}

/* Whether they differ by @share of the smaller, and by @least. */
static inline bool are_apart(const uint64_t values[SIDE_COUNT], double share, uint64_t least)
{
	return gap_of(values) >= least &&
	       (double)gap_of(values) >= share * (double)smaller_of(values);
}

static inline bool row_is_comparable(const struct tally_row *row)
{
	return !row->is_unseen[SIDE_A] && !row->is_unseen[SIDE_B];
}

#endif
