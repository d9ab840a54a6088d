/* Finds the name that a misspelled word most likely meant. */
#ifndef LFI_BASE_SUGGEST_H
#define LFI_BASE_SUGGEST_H

#include "base/value.h"

#define SUGGEST_MAX_LENGTH 40

/* Set @word, leave the rest zero, and offer every valid name. */
struct suggestion {
	struct span word;
	char best[SUGGEST_MAX_LENGTH + 1]; /* "" while no name is near enough */
	size_t distance;
};

/* Keeps a copy of @name if it is the nearest so far. The first of equals wins. */
void suggest(struct suggestion *suggestion, const char *name);

#endif
