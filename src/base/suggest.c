#include "base/suggest.h"

#include <sys/param.h>

/* Two edits make another word of a shorter one: "name" of "rate", "jitter" of "filter". */
#define LONG_WORD 7

/* Edits that turn @a into @b, where swapping two neighbours is one edit. */
static size_t edit_distance(struct span a, struct span b)
{
	size_t cost[SUGGEST_MAX_LENGTH + 1][SUGGEST_MAX_LENGTH + 1];

	for (size_t i = 0; i <= a.length; i++) {
		for (size_t j = 0; j <= b.length; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			const char x = lower_case(a.start[i - 1]);
			const char y = lower_case(b.start[j - 1]);

			cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
					 cost[i - 1][j - 1] + (x != y));
			if (i > 1 && j > 1 && x == lower_case(b.start[j - 2]) &&
			    y == lower_case(a.start[i - 2]))
				cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[a.length][b.length];
}

void suggest(struct suggestion *suggestion, const char *name)
{
	const struct span word = suggestion->word;
	const struct span candidate = span_of(name);

	if (word.length > SUGGEST_MAX_LENGTH || candidate.length > SUGGEST_MAX_LENGTH)
		return;
	const size_t distance = edit_distance(word, candidate);
	const size_t allowed = MAX(word.length, candidate.length) >= LONG_WORD ? 2 : 1;
	const bool is_near = distance <= allowed && distance < word.length;
	const bool is_short_for = word.length >= 3 && span_starts_with(candidate, word);

	if (!is_near && !is_short_for)
		return;
	if (!suggestion->best[0] || distance < suggestion->distance) {
		memcpy(suggestion->best, name, candidate.length + 1);
		suggestion->distance = distance;
	}
}
